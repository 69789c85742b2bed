"""Telling data sets apart by their layout, and choosing people within one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gaze_ros.core.errors import InputError
from gaze_ros.training.datasets import columbia, mpii, xgaze
from gaze_ros.training.datasets.labels_csv import LABELS, read_labels
from gaze_ros.training.datasets.sample import Sample


def open_dataset(
    folder: Path,
    *,
    training: bool = False,
    where: Mapping[str, str] | None = None,
    xgaze_split: str = "train",
) -> Sequence[Sample]:
    """The samples in a folder. Pictures stay on disk until they are used."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder: give the one that holds the data set")
    if where and not (folder / LABELS).exists():
        raise InputError(f"{folder} has no {LABELS} to choose rows from: choose people instead")
    readers: dict[str, Callable[[Path], Sequence[Sample]]] = {
        LABELS: lambda root: read_labels(root, training=training, where=where),
        xgaze.SPLIT_FILE: lambda root: xgaze.read(root, xgaze_split),
        mpii.ORIGINAL: mpii.read_original,
        mpii.NORMALISED: mpii.read_normalised,
        columbia.PICTURES: columbia.read,
    }
    for sign, read in readers.items():
        if any(folder.glob(sign)):
            if samples := read(folder):
                return samples
            raise InputError(f"{folder} lists no such pictures: check its rows")
    raise InputError(
        f"{folder} has no {LABELS}, and is not MPIIFaceGaze, ETH-XGaze or Columbia: "
        "see docs/training.md for the layouts"
    )


@dataclass(frozen=True)
class People:
    """Some of a data set's subjects. With neither list, all of them."""

    only: Collection[str] = ()
    without: Collection[str] = ()

    def of(self, datasets: Sequence[Sequence[Sample]]) -> list[list[Sample]]:
        """Their samples in each set. A name that none of the sets has is an error."""
        subjects = {sample.subject for samples in datasets for sample in samples}
        if unknown := {*self.only, *self.without} - subjects:
            raise InputError(
                f"there is no subject {min(unknown)}: they start {sorted(subjects)[:5]}"
            )
        chosen = set(self.only or subjects) - set(self.without)
        kept = [[sample for sample in samples if sample.subject in chosen] for samples in datasets]
        if not all(kept):
            raise InputError("that choice of people leaves a data set empty: choose more")
        return kept
