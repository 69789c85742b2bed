"""The paper's three ways to split recordings."""

from collections.abc import Callable, Sequence

from gaze_ros.core.errors import InputError
from gaze_ros.xr.motion import Recording

PROTOCOLS = ("cross-user", "cross-scene", "adt")
_USER_FOLDS = {"P0001-3": (1, 2, 3), "P0009-11": (9, 10, 11), "P0012-15": (12, 14, 15)}
_USERS = {f"P{number:04}": fold for fold, numbers in _USER_FOLDS.items() for number in numbers}
_FOLD_OF: dict[str, tuple[Callable[[Recording], str], str]] = {
    "cross-user": (lambda r: _USERS.get(r.person, r.person), "person"),
    "cross-scene": (lambda r: r.scene, "scene"),
    "adt": (lambda r: r.split, "part of train or test"),
}

Fold = tuple[list[Recording], list[Recording]]
"""To train on, and to test on."""


def folds(recordings: Sequence[Recording], protocol: str) -> dict[str, Fold]:
    """By the name of what is tested."""
    fold_of, what = _FOLD_OF[protocol]
    if unnamed := [recording.name for recording in recordings if not fold_of(recording)]:
        raise InputError(f"{unnamed[0]} has no {what}: give --splits, as in docs/headset.md")
    names = sorted(set(map(fold_of, recordings)))
    if len(names) < 2:
        raise InputError(f"every recording has the same {what}: {protocol} needs two or more")
    return {
        name: (
            [recording for recording in recordings if fold_of(recording) != name],
            [recording for recording in recordings if fold_of(recording) == name],
        )
        for name in (["test"] if protocol == "adt" else names)
    }
