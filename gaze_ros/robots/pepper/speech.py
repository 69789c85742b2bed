"""Text that NAOqi can only read out."""

import unicodedata

from gaze_ros.core.errors import InputError

LONGEST = 2000
# Backslash tags alter the voice, `^` runs animations and calls services, `$` sets memory keys,
# and some voices obey SSML.
_MARKUP = "\\^$<>"
_JOINERS = "\u200c\u200d"  # Persian and the Indic scripts spell with these.


def plain(text: str) -> str:
    """Letters, marks, numbers, punctuation and symbols of any script. All else is a space."""
    if len(text) > LONGEST:
        raise InputError(f"a speech has {len(text)} characters: split it into parts of {LONGEST}")
    return " ".join("".join(c if _is_plain(c) else " " for c in text).split())


def _is_plain(character: str) -> bool:
    # Full-width forms count too, in case the robot folds them.
    markup = any(part in _MARKUP for part in unicodedata.normalize("NFKC", character))
    return not markup and (unicodedata.category(character)[0] in "LMNPS" or character in _JOINERS)
