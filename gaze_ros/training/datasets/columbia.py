"""The Columbia Gaze set: <subject>/<subject>_2m_<P>P_<V>V_<H>H.jpg."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from gaze_ros.training.datasets.sample import Sample
from gaze_ros.vision.pictures import read_picture

PICTURES = "*/*_2m_*P_*V_*H.jpg"
_NAME = re.compile(r"(\d+)_2m_(-?\d+)P_(-?\d+)V_(-?\d+)H")


def read(folder: Path) -> list[Sample]:
    """H and V are measured from the camera, not from the head, with our signs."""
    return [
        Sample(
            file=str(path.relative_to(folder)),
            subject=name[1],
            load=partial(read_picture, path),
            gaze=np.radians([int(name[4]), int(name[3])]),
            eye_contact=int(name[3]) == int(name[4]) == 0,
            head=np.radians([int(name[2]), 0]),
        )
        for path in sorted(folder.glob(PICTURES))
        if (name := _NAME.fullmatch(path.stem))
    ]
