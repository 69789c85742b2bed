"""Picture files."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from gaze_ros.core.arrays import Picture
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing

PICTURE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")


def read_picture(path: Path) -> Picture:
    """8-bit RGB, upright by its EXIF tag."""
    # Pillow refuses a file that is cut short, where OpenCV would fill the rest with grey.
    try:
        with Image.open(path) as image:
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):
                grey = (np.asarray(image) >> 8).astype(np.uint8)
                return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
            return np.asarray(image.convert("RGB"))
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist: check the path") from error
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a whole picture ({error}): save it again") from error


def write_picture(path: Path, rgb: Picture) -> None:
    """The suffix chooses the format."""
    with replacing(path) as scratch:
        Image.fromarray(rgb).save(scratch, quality=93)
