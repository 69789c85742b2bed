import cv2
import numpy as np
import pytest
from skimage.data import astronaut
from support import CAMERA, looking

from gaze_ros.vision.detector import FaceDetector
from gaze_ros.vision.search import FaceSearch


class Counting(FaceDetector):
    pixels = 0

    def detect_with_scores(self, picture, whole_pixels=0):
        self.pixels += picture.shape[0] * picture.shape[1]
        return super().detect_with_scores(picture, whole_pixels)


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_a_whole_search_finds(studio, seed):
    rng, detector = np.random.default_rng(seed), FaceDetector()
    search, people = FaceSearch(detector), {}
    for step in range(8):
        side = rng.choice([-1, 1])
        at = np.array([side * rng.uniform(0.2, 0.4), rng.uniform(-0.1, 0.1), 1]) * rng.uniform(
            0.7, 1.5
        )
        people[side] = looking(at=at) if rng.random() < 0.7 else None
        rgb = studio.frame(*filter(None, people.values()), stamp=step / 3).rgb
        found, whole = (
            np.sort(b[:, 0] + b[:, 2]) / 2 for b in (search(rgb, step / 3)[0], detector.detect(rgb))
        )
        assert found == pytest.approx(whole, abs=25)


def test_a_still_noisy_picture_is_searched_only_now_and_then(studio):
    search = FaceSearch(detector := Counting())
    for stamp in (0.0, 0.4, 0.8, 3.1):
        assert len(search(studio.frame(looking(), stamp=stamp).rgb, stamp)[0]) == 1
    assert detector.pixels == 2 * CAMERA.width * CAMERA.height


def test_a_large_picture_that_all_changes_is_searched_cheaply_and_then_in_full():
    near, far = (cv2.resize(astronaut()[:256, 96:352], (side, side)) for side in (420, 200))
    search, picture = FaceSearch(FaceDetector()), np.zeros((1080, 1920, 3), np.uint8)
    search(picture, 0.0)
    picture[:] = 100
    picture[100:520, 100:520], picture[600:800, 1400:1600] = near, far
    assert [len(search(picture, stamp)[0]) for stamp in (0.4, 3.1)] == [1, 2]
