"""Where the package's own files are."""

from pathlib import Path

CONFIG = (Path(__file__).parents[1] / "config").resolve()
