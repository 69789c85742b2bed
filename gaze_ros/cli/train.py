"""`gaze-ros train`."""

import json
import re
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from gaze_ros.cli.data_options import add_choice_of_rows, chosen_samples
from gaze_ros.cli.options import add_settings, check_outputs, settings_from
from gaze_ros.core.errors import InputError, require
from gaze_ros.networks.designs import PRESETS, Design, PanAPDesign
from gaze_ros.networks.runtime import DEVICES, choose_device
from gaze_ros.networks.weights import Weights
from gaze_ros.training import report
from gaze_ros.training.datasets.layouts import open_dataset
from gaze_ros.training.prediction import predict
from gaze_ros.training.recipe import PAPER_EPOCHS, PAPER_RECIPE, Recipe
from gaze_ros.vision.estimator import GazeEstimator
from gaze_ros.vision.sources.choose import open_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data", nargs="+", metavar="DATA[:SHARE]", help="data sets, each with its share of a batch"
    )
    parser.add_argument(
        "--output", type=Path, required=True, help="the weight file; the same command resumes it"
    )
    parser.add_argument("--preset", default="compact", choices=list(PRESETS))
    parser.add_argument("--start-from", metavar="MODEL", help="fine-tune these weights instead")
    parser.add_argument("--backgrounds", help="pictures with no face, for the landmark network")
    parser.add_argument("--device", default="auto", choices=DEVICES)
    parser.add_argument("--workers", type=int, help="processes that load pictures; default: enough")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_choice_of_rows(parser)
    paper = parser.add_argument_group("the paper's experiments")
    paper.add_argument("--paper-recipe", action="store_true", help="Adam, 1e-4, 256, 50 epochs")
    paper.add_argument("--epochs", type=float, help="passes over the data, instead of --steps")
    paper.add_argument("--heads", type=int, choices=(2, 4, 8))
    paper.add_argument("--no-attention", dest="attention", action="store_false", default=None)
    paper.add_argument("--no-dilation", dest="dilation", action="store_false", default=None)
    paper.add_argument("--test", type=Path, help="afterwards, evaluate on this other data set")
    paper.add_argument(
        "--leave-one-person-out", action="store_true", help="a run a subject; --output is a folder"
    )
    add_settings(parser, Recipe(), "recipe")


def run(arguments: Namespace) -> None:
    require("torch", "train")
    require("onnx", "train")
    from gaze_ros.training.runs import Run
    from gaze_ros.training.trainer import is_leader, process_group, share_out_cores

    output, folds = arguments.output, arguments.leave_one_person_out
    start = Weights.load(arguments.start_from) if arguments.start_from else None
    design = _design(arguments, start)
    if not folds:
        check_outputs([output], [arguments.start_from])
        if output.suffix != ".safetensors":
            raise InputError(f"cannot write {output}: end its name in .safetensors")
    sources = [re.fullmatch(r"(.*?)(?::([1-9]\d{0,2}))?", text, re.S) for text in arguments.data]
    test = open_dataset(arguments.test) if arguments.test else None
    backgrounds = open_source(arguments.backgrounds).frames if arguments.backgrounds else ()
    paper_epochs = PAPER_EPOCHS if arguments.paper_recipe and not arguments.steps else None
    device = choose_device(arguments.device)
    training = Run(
        design=design,
        recipe=settings_from(arguments, PAPER_RECIPE if arguments.paper_recipe else Recipe()),
        datasets=chosen_samples(arguments, [Path(m[1]) for m in sources if m], training=True),
        shares=[int(m[2] or 1) for m in sources if m],
        epochs=arguments.epochs or paper_epochs,
        start=start,
        backgrounds=[frame.rgb for frame in backgrounds],
        device=device,
        workers=share_out_cores(device) if arguments.workers is None else max(arguments.workers, 0),
    )
    with process_group(training.device):
        predictions = training.leave_one_person_out(output) if folds else []
        figures = {} if folds else asdict(training.train(output))
    if not is_leader():
        return
    lines = [f"{name}: {value}" for name, value in figures.items()]
    if test and not folds:
        predictions = predict(test, GazeEstimator(str(output), device=training.device))
    if predictions:
        figures["test"] = report.report(predictions)
        lines.append(report.as_table(figures["test"]))
    if folds:
        report.plot(figures["test"], output / "by_person.png")
    print(json.dumps(figures, indent=2) if arguments.json else "\n".join(lines))


def _design(arguments: Namespace, start: Weights | None) -> Design:
    design = start.design if start else PRESETS[arguments.preset]
    options = {name: getattr(arguments, name) for name in ("heads", "attention", "dilation")}
    ablations = {name: value for name, value in options.items() if value is not None}
    experiment = ablations or arguments.test or arguments.leave_one_person_out
    if experiment and not isinstance(design, PanAPDesign):
        raise InputError("the paper's experiments are for Pan-AP: use `compact` or `paper`")
    if ablations and start:
        raise InputError("an ablation changes the network: leave out --start-from")
    if arguments.test and arguments.leave_one_person_out:
        raise InputError("--leave-one-person-out tests on each left-out person: leave out --test")
    return replace(design, **ablations)
