"""Write docs/parameters.md from the nodes' config classes: `python tools/parameter_tables.py`."""

from dataclasses import fields
from pathlib import Path

from gaze_ros.ros.nodes import (
    attention,
    cell,
    face_detector,
    film,
    gaze,
    mount,
    pepper,
    pick_place,
    player,
    realsense,
    recorder,
    scene,
    selection,
    xr,
)
from gaze_ros.vision.tracker import ScheduledTrackerConfig

PAGE = Path(__file__).parents[1] / "docs" / "parameters.md"
INTRODUCTION = """# Parameters

Written by `tools/parameter_tables.py`. Nodes read their parameters once, at start; give them in
`params_file:=`. The exception is `gaze_node`'s `profile`: see [calibration](calibration.md).
"""
CONFIGS = {
    "`realsense_node`": realsense.RealSenseNodeConfig,
    "`player_node`": player.PlayerConfig,
    "`face_detector_node`": face_detector.FaceDetectorNodeConfig,
    "`gaze_node`": gaze.GazeNodeConfig,
    "`recorder_node`": recorder.RecorderConfig,
    "`mount_node`": mount.MountConfig,
    "`scene_node`": scene.SceneNodeConfig,
    "`selection_node`": selection.SelectionNodeConfig,
    "`pick_place_node`": pick_place.PickPlaceNodeConfig,
    "`attention_node`": attention.AttentionNodeConfig,
    "`pepper_node`": pepper.PepperNodeConfig,
    "`xr_node`, `XRGazeTracker`'s keywords, and `gaze-ros xr replay`'s options": xr.XRNodeConfig,
    "`cell_node`": cell.CellConfig,
    "`film_node`": film.FilmConfig,
    "`GazeTracker`'s keywords, and `gaze-ros track`'s options": ScheduledTrackerConfig,
}


def page():
    lines = [INTRODUCTION]
    for title, config in CONFIGS.items():
        lines += [f"## {title}", "", "| Name | Default | Range | Meaning |", "|---|---|---|---|"]
        for entry in fields(config):
            about = entry.metadata
            allowed = " to ".join(map(str, about["within"] or ())) or ", ".join(
                about["choices"] or ()
            )
            default = f"`{entry.default}`" if entry.default != "" else ""
            lines.append(f"| `{entry.name}` | {default} | {allowed} | {about['description']} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
