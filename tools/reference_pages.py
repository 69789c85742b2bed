"""Write docs/parameters.md and docs/nodes/ from the code: `python tools/reference_pages.py`."""

from dataclasses import fields
from importlib import import_module
from pathlib import Path

import yaml

from gaze_ros.core.config import Config
from gaze_ros.vision.tracker import ScheduledTrackerConfig
from gaze_ros.xr.tracker import XRConfig

DOCS = Path(__file__).parents[1] / "docs"
NODES = yaml.safe_load(Path(__file__).with_name("nodes.yaml").read_text("utf-8"))
INTRODUCTION = """# Parameters

`tools/reference_pages.py` writes this page and each node's. Nodes read their parameters once, at
start; give them in `params_file:=`. The exception is `gaze_node`'s `profile`: see
[calibration](calibration.md).
"""


def table(config):
    lines = ["| Name | Default | Range | Meaning |", "|---|---|---|---|"]
    for entry in fields(config):
        about = entry.metadata
        allowed = " to ".join(map(str, about["within"] or ())) or ", ".join(about["choices"] or ())
        default = f"`{entry.default}`" if entry.default != "" else ""
        lines.append(f"| `{entry.name}` | {default} | {allowed} | {about['description']} |")
    return "\n".join(lines) + "\n"


def node_page(name, module):
    parts = [f"# {name}_node\n", f"See [its guide](../{NODES[name]['guide']}.md).\n"]
    for side in ("takes", "gives"):
        if items := NODES[name][side]:
            parts.append(f"## {side.title()}\n\n" + "".join(f"- {item}\n" for item in items))
    own = [
        kind for kind in vars(module).values() if getattr(kind, "__module__", "") == module.__name__
    ]
    parts += [
        f"## Parameters\n\n{table(kind)}" for kind in own if Config in getattr(kind, "__mro__", ())
    ]
    return "\n".join(parts)


def pages():
    """Each file's text."""
    modules = {name: import_module(f"gaze_ros.ros.nodes.{name}") for name in NODES}
    rows = (
        f"| [`{n}_node`](nodes/{n}_node.md) | {m.__doc__.partition(': ')[2]} |\n"
        for n, m in modules.items()
    )
    index = [
        INTRODUCTION,
        "| Node | Job |\n|---|---|\n" + "".join(rows),
        "## `GazeTracker`'s keywords, and `gaze-ros track`'s options\n",
        table(ScheduledTrackerConfig),
        "## `XRGazeTracker`'s keywords, and `gaze-ros xr replay`'s options\n",
        table(XRConfig),
    ]
    own = {DOCS / f"nodes/{name}_node.md": node_page(name, m) for name, m in modules.items()}
    return own | {DOCS / "parameters.md": "\n".join(index)}


if __name__ == "__main__":
    (DOCS / "nodes").mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
