"""`gaze-ros xr train` and `gaze-ros xr compare`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import trange

from gaze_ros.cli.options import check_outputs, print_rows
from gaze_ros.core.errors import InputError, require
from gaze_ros.networks.runtime import DEVICES, choose_device
from gaze_ros.sim.wearer import SECONDS, simulated_recording
from gaze_ros.training.xr.folds import PROTOCOLS, folds
from gaze_ros.xr.motion import Recording
from gaze_ros.xr.recordings.choose import read_recordings

if TYPE_CHECKING:
    from gaze_ros.training.xr.runs import Trainer

_SIMULATED = "simulated"


def add_data(parser: ArgumentParser) -> None:
    """Recordings with true gaze."""
    parser.add_argument("data", help=f"a recording, a folder of them, or `{_SIMULATED}`")
    parser.add_argument("--minutes", type=float, default=60.0, help="to simulate. Default: 60")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--splits", type=Path, help="recordings' names by scene, or train and test")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def recordings_from(arguments: Namespace, *, fingers: bool = True) -> list[Recording]:
    """What `add_data`'s arguments name. Without `fingers`, it takes a tenth of the memory."""
    if not (1 <= arguments.minutes <= 6000 and 0 <= arguments.seed < 2**31):
        raise InputError("give 1 to 6000 minutes, and a seed that is not negative")
    if arguments.data == _SIMULATED:
        numbers = trange(round(60 * arguments.minutes / SECONDS), unit="recording", disable=None)
        recordings = (simulated_recording(number, arguments.seed) for number in numbers)
    else:
        recordings = (r for r in read_recordings(Path(arguments.data), arguments.splits))
    return [r if fingers else replace(r, motion=r.motion.with_hand_centres()) for r in recordings]


def _add_recipe(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--epochs", type=float, help="instead of each method's own")
    parser.add_argument("--stride", type=int, default=0, help="frames between windows")
    parser.add_argument("--device", default="auto", choices=DEVICES)


def add_train(parser: ArgumentParser) -> None:
    _add_recipe(parser)
    parser.add_argument("--output", type=Path, required=True, help="the same command resumes it")
    parser.add_argument("--method", default="compact", help="`paper`, or any of docs/headset.md")


def add_compare(parser: ArgumentParser) -> None:
    _add_recipe(parser)
    parser.add_argument("--output", type=Path, required=True, help="a folder; it resumes there")
    parser.add_argument("--protocol", choices=PROTOCOLS, default="adt", help="the split")
    parser.add_argument("--methods", nargs="+", help="only these rows")


def run_train(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.data])
    trainer = _trainer(arguments, arguments.output.with_suffix(".checkpoints"))
    from gaze_ros.training.xr.methods import METHODS

    _check_methods([arguments.method], list(METHODS))
    recordings = recordings_from(arguments, fingers=arguments.method != "compact")
    weights = replace(trainer, recordings=recordings).train(
        arguments.method, METHODS[arguments.method]
    )
    weights.save(arguments.output)
    figures = {name: weights.training[name] for name in ("windows", "steps", "validation_deg")}
    print_rows(arguments, [figures], f"Wrote {arguments.output}")


def run_compare(arguments: Namespace) -> None:
    trainer = _trainer(arguments, arguments.output)
    from gaze_ros.training.xr.comparison import compare
    from gaze_ros.training.xr.methods import METHODS, UNTRAINED

    methods = list(dict.fromkeys(arguments.methods or [*UNTRAINED, *METHODS]))
    _check_methods(methods, [*UNTRAINED, *METHODS])
    trainer = replace(trainer, across_users=arguments.protocol == "cross-user")
    rows = compare(folds(recordings_from(arguments), arguments.protocol), methods, trainer)
    print_rows(arguments, rows, f"Mean errors on {arguments.data}. Wrote {arguments.output}")


def _trainer(arguments: Namespace, folder: Path) -> "Trainer":
    """With no recordings yet."""
    if not (
        0 < (1 if arguments.epochs is None else arguments.epochs) <= 1e4 and arguments.stride >= 0
    ):
        raise InputError("give up to 10,000 epochs, and a stride that is not negative")
    for library in ("torch", "onnx", "scipy", "matplotlib"):
        require(library, "train")
    from gaze_ros.training.xr.runs import Trainer

    recipe = {name: getattr(arguments, name) for name in ("epochs", "stride", "seed")}
    return Trainer(recordings=[], folder=folder, device=choose_device(arguments.device), **recipe)


def _check_methods(given: Sequence[str], known: Sequence[str]) -> None:
    for name in set(given) - set(known):
        raise InputError(f"{name} is no method: use one of {', '.join(known)}")
