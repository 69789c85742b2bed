"""Figures of accuracy from predictions, in degrees."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gaze_ros.core.errors import require
from gaze_ros.core.files import replacing
from gaze_ros.training.prediction import Prediction

Report = dict[str, Any]
Measure = Callable[[Prediction], float]


def _head(axis: int) -> Measure:
    return lambda p: math.degrees(p.estimate.head[axis]) if p.estimate else math.nan


def _eye_span(p: Prediction) -> float:
    view = p.estimate and p.estimate.view
    return view.crop.span_px / view.focal * view.camera.fx if view else math.nan


# Head pose is the model's own estimate: no column of the data set is trusted for it.
_BINS: dict[str, tuple[Measure, tuple[float, ...]]] = {
    "by_head_yaw_deg": (_head(0), (-180, -45, -22, -8, 8, 22, 45, 180)),
    "by_head_pitch_deg": (_head(1), (-90, -22, -8, 8, 22, 90)),
    "by_pitch_deg": (lambda p: math.degrees(p.sample.gaze[1]), (-91, -40, -22, -5, 5, 22, 91)),
    "by_eye_span_px": (_eye_span, (0, 25, 35, 50, 70, 100, 10000)),
}
BREAKDOWNS = ("by_person", *_BINS)


def report(predictions: Sequence[Prediction]) -> Report:
    """Overall and by group. Unlabelled pictures and calibration looks are not scored."""
    scored = [p for p in predictions if p.sample.labelled and not p.sample.calibrate]
    errors = np.degrees([p.error for p in scored])
    sigmas = np.degrees([p.estimate.sigma if p.estimate else math.nan for p in scored])

    def figures(chosen: Any) -> Report:
        error, sigma = errors[chosen], sigmas[chosen]
        return {
            "scored": len(error),
            "mean_deg": round(float(error.mean()), 3),
            "median_deg": round(float(np.median(error)), 3),
            "p95_deg": round(float(np.percentile(error, 95)), 3),
            "coverage": round(float((error <= sigma).mean()), 3),
        }

    counts: Report = {
        "pictures": len(predictions),
        "missed": sum(not p.estimate for p in predictions),
    }
    counts |= _eye_contact(predictions)
    if not scored:
        return counts | {"scored": 0}
    people = defaultdict(list)
    for index, prediction in enumerate(scored):
        people[prediction.sample.subject].append(index)
    groups = {"by_person": {subject: figures(rows) for subject, rows in sorted(people.items())}}
    for name, (measure, edges) in _BINS.items():
        values = np.array([measure(p) for p in scored])
        bins = {f"{a} to {b}": (a <= values) & (values < b) for a, b in pairwise(edges)}
        groups[name] = {label: figures(chosen) for label, chosen in bins.items() if chosen.any()}
    return counts | figures(slice(None)) | groups


def _eye_contact(predictions: Sequence[Prediction]) -> Report:
    """Matthews' correlation, since always answering "no" is right most of the time."""
    pairs = [(p.sample.eye_contact, p.eye_contact) for p in predictions if not p.sample.calibrate]
    true, said = np.array([pair for pair in pairs if pair[0] in (0, 1)], bool).reshape(-1, 2).T
    if true.all() or not true.any():
        return {}
    matthews = np.corrcoef(true, said)[0, 1] if said.any() and not said.all() else 0
    rates = {"matthews": matthews, "found": said[true].mean(), "false": said[~true].mean()}
    return {"eye_contact": {name: round(float(rate), 3) for name, rate in rates.items()}}


def as_table(figures: Report, most_rows: int = 60) -> str:
    """For a terminal."""
    lines = [f"{figures['pictures']} pictures, {figures['missed']} with no face found"]
    if contact := figures.get("eye_contact"):
        lines[0] += f"; eye contact: {', '.join(f'{k} {v}' for k, v in contact.items())}"
    if not figures["scored"]:
        return f"{lines[0]}, none with a label to score"
    lines.append(f"{'':22}{'scored':>8}{'mean°':>8}{'median°':>8}{'p95°':>8}{'in cone':>9}")
    for title, rows in {"": {"all": figures}, **{n: figures[n] for n in BREAKDOWNS}}.items():
        lines += [title.replace("_", " ")] if title else []
        lines += [
            f"  {label:20}{row['scored']:8}{row['mean_deg']:8.2f}{row['median_deg']:8.2f}"
            f"{row['p95_deg']:8.2f}{row['coverage']:9.0%}"
            for label, row in list(rows.items())[:most_rows]
        ]
        lines += [f"  and {len(rows) - most_rows} more in --json"] if len(rows) > most_rows else []
    return "\n".join(lines)


def plot(figures: Report, path: Path, most_bars: int = 60) -> None:
    """Each breakdown's errors, and the cone's coverage by person."""
    figure = require("matplotlib.figure", "datasets").Figure((13, 9), layout="constrained")
    panels = figure.subplot_mosaic([["by_person"] * 4, ["coverage"] * 4, list(_BINS)])
    for name, axes in panels.items():
        rows = dict(
            list(figures.get(name if name in BREAKDOWNS else "by_person", {}).items())[:most_bars]
        )
        places = range(len(rows))
        if name == "coverage":
            axes.bar(places, [100 * row["coverage"] for row in rows.values()], color="tab:green")
            axes.axhline(68, color="black", linestyle="--")
            axes.set(ylabel="errors inside the cone (%)", ylim=(0, 100))
        else:
            axes.bar(places, [row["mean_deg"] for row in rows.values()], label="mean", alpha=0.6)
            for key, marker in (("median", "k_"), ("p95", "kv")):
                axes.plot(places, [row[f"{key}_deg"] for row in rows.values()], marker, label=key)
            axes.axhline(figures.get("mean_deg", 0), color="black", linestyle="--", linewidth=0.8)
            axes.set(title=name.replace("_", " "), ylabel="error (°)")
        axes.set_xticks(places, list(rows), rotation=45, ha="right", parse_math=False)
    panels["by_person"].legend(ncols=3)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)
