"""Writing a data set of rendered people."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from gaze_ros.core.errors import InputError
from gaze_ros.core.tables import Row, read_table
from gaze_ros.sim.person import Person
from gaze_ros.sim.portrait import Portrait
from gaze_ros.sim.renderer import Renderer
from gaze_ros.sim.snapshots import Framing, random_pose, snapshot
from gaze_ros.training.datasets.labels_csv import LABELS, point_of, sample_of, write_labels
from gaze_ros.training.peers import MESH_POINTS
from gaze_ros.vision.pictures import write_picture

_PICTURES_PER_PERSON = 10
_PAINTED_SHARE = 0.03


class Portraits:
    """The photographs in a labelled folder that face the camera and look into it."""

    def __init__(self, folder: Path) -> None:
        limits = {"head_yaw_deg": 13, "head_pitch_deg": 14, "yaw_deg": 6, "pitch_deg": 8}
        self._rows = [
            row
            for row in read_table(folder / LABELS, "file")
            if all(abs(row.number(column)) < limit for column, limit in limits.items())
            and np.isfinite([point_of(row, name) for name in MESH_POINTS]).all()
        ]
        if not self._rows:
            raise InputError(f"{folder} has no frontal face with lid points: run `gaze-ros label`")

    def draw(self, rng: np.random.Generator) -> Portrait:
        """The clearer of two random ones."""
        rows = (self._rows[index] for index in rng.integers(len(self._rows), size=2))
        return max(map(_portrait, rows), key=_clarity)

    def draw_eyes(self, rng: np.random.Generator) -> Portrait:
        """The wider-eyed of two random ones: people smile for photographs, but not at work."""
        rows = (self._rows[index] for index in rng.integers(len(self._rows), size=2))
        return max(map(_portrait, rows), key=lambda portrait: portrait.lids[0].opening)


def random_person(rng: np.random.Generator, portraits: Portraits | None) -> Person:
    """Mostly the skin of one photograph with the eyes of another."""
    if portraits is None or rng.random() < _PAINTED_SHARE:
        return Person.random(rng, eyes_of=Portrait.painted(rng))
    skin = portraits.draw(rng)
    return Person.random(rng, skin, portraits.draw_eyes(rng) if rng.random() < 0.85 else None)


def render_set(
    folder: Path, count: int, framing: Framing, seed: int, portraits: Portraits | None = None
) -> None:
    """Write `count` pictures and their labels.csv. A seed always gives the same people."""
    if (folder / LABELS).exists():
        raise InputError(f"{folder} already holds a data set: name a new folder")
    renderer = Renderer()

    def rows() -> Iterator[dict[str, object]]:
        for index in trange(count, unit="picture", disable=None):
            number, view = divmod(index, _PICTURES_PER_PERSON)
            if view == 0:
                rng = np.random.default_rng([seed, number])
                person = random_person(rng, portraits)
            picture, labels = snapshot(renderer, random_pose(person, rng), framing, rng)
            file = f"{index // 1000:04}/{index:07}.jpg"
            (folder / file).parent.mkdir(exist_ok=True)
            write_picture(folder / file, picture)
            yield {"file": file, "subject": f"rendered_{seed}_{number}", **labels}

    write_labels(folder, rows())


def _portrait(row: Row) -> Portrait:
    points = {name: point_of(row, name) for name in MESH_POINTS}
    return Portrait.from_photograph(sample_of(row).load(), points)


def _clarity(portrait: Portrait) -> float:
    """Sharpness about the eyes; 0 behind sunglasses, which would be painted onto the skin."""
    under_eyes, cheeks = (
        portrait.colour_at(np.array([[x, y] for x in (-38, -32, -26, 26, 32, 38)])).mean()
        for y in (-10, -32)
    )
    eyes = portrait.texture[90:130, 70:250, 1]
    sharpness = float(cv2.Laplacian(eyes, cv2.CV_32F).std() / (eyes.mean() + 10))
    return sharpness if under_eyes > 0.72 * cheeks else 0.0
