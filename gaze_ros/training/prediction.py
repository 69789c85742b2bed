"""A model's answer to each picture of a data set."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import angle_between, direction_from_angles
from gaze_ros.core.profile import Profile
from gaze_ros.intent.eye_contact import contact_with_lens
from gaze_ros.intent.personal_calibration import Looks, calibrate, fit_profile
from gaze_ros.training.datasets.sample import Sample
from gaze_ros.training.locating import Locator
from gaze_ros.vision.estimator import Estimate, GazeEstimator

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Prediction:
    """A sample, and the estimate for it unless no face was found."""

    sample: Sample
    estimate: Estimate | None

    @property
    def angles(self) -> Array:
        """The gaze, measured as the sample's label is. A missed face looks into the lens."""
        if self.estimate is None:
            return np.zeros(2)
        view = self.estimate.view
        return self.sample.angles(view.direction(self.estimate.angles), view.towards_eyes)

    @property
    def error(self) -> float:
        """The angle between prediction and label."""
        return float(angle_between(*direction_from_angles([self.angles, self.sample.gaze])))

    @property
    def eye_contact(self) -> bool:
        """Whether the eyes are open and on the lens."""
        estimate = self.estimate
        if estimate is None or estimate.shut:
            return False
        return contact_with_lens(estimate.angles, estimate.head[0]) > 0.5


def predict(samples: Sequence[Sample], estimator: GazeEstimator) -> list[Prediction]:
    """Each picture alone. Then a subject's `calibrate` samples correct their other ones."""
    locate, predictions = Locator(), []
    for sample in tqdm(samples, unit="picture", disable=None):
        picture = sample.load()
        camera = sample.camera_for(picture)
        landmarks = locate(sample, picture, camera, estimator.weights.design.crop)
        estimate = None if landmarks is None else estimator(camera, picture, [landmarks])[0]
        predictions.append(Prediction(sample, estimate))
    profiles = _profiles(predictions, estimator.weights.fingerprint)
    return [
        replace(p, estimate=p.estimate.corrected(profiles.get(p.sample.subject)))
        if p.estimate and not p.sample.calibrate
        else p
        for p in predictions
    ]


def _profiles(predictions: list[Prediction], weights: str) -> dict[str, Profile]:
    rows = defaultdict(list)
    for p in predictions:
        if p.sample.calibrate and p.sample.labelled and p.estimate and not p.estimate.shut:
            view = p.estimate.view
            true = view.angles(p.sample.direction(p.sample.gaze, view.towards_eyes))
            rows[p.sample.subject].append([*p.estimate.angles, *true, p.estimate.sigma])
    profiles = {}
    for subject, table in zip(rows, map(np.array, rows.values()), strict=True):
        looks = Looks(table[:, :2], table[:, 2:4], table[:, 4])
        try:
            profiles[subject] = calibrate(looks, weights).profile
        except InputError as error:
            _log.warning(
                "subject %r gets a plain fit, as %s", subject, str(error).partition(":")[0]
            )
            profiles[subject] = fit_profile(looks, weights)
    return profiles
