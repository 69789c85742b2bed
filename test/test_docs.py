import re
import runpy
import shlex
from pathlib import Path

import pytest
from support import degrees_between

from gaze_ros import Profile, read_camera
from gaze_ros.cli.main import parse
from gaze_ros.intent.mount import Mount
from gaze_ros.intent.scene_file import read_scene
from gaze_ros.intent.spots import read_spots
from gaze_ros.ros import wiring

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def test_the_reference_pages_are_current_and_cover_every_node():
    tool = runpy.run_path(str(ROOT / "tools/reference_pages.py"))
    assert {path: path.read_text("utf-8") for path in tool["pages"]()} == tool["pages"]()
    assert set(tool["NODES"]) == {p.stem for p in ROOT.glob("gaze_ros/ros/nodes/[a-z]*.py")}


def commands(start):
    text = "".join(block for page in PAGES for block in blocks(page, "bash")).replace("\\\n", "")
    return [
        shlex.split(line, comments=True) for line in text.splitlines() if line.startswith(start)
    ]


@pytest.mark.parametrize("words", commands("gaze-ros "), ids=" ".join)
def test_each_command_is_understood(words):
    assert callable(parse(words[1:]).run)


@pytest.mark.parametrize("words", commands("ros2 launch gaze_ros "), ids=" ".join)
def test_each_launch_takes_its_arguments(words):
    name, given = words[3].removesuffix(".launch.py"), dict(w.split(":=") for w in words[4:])
    arguments = getattr(wiring, name.upper())
    assert (ROOT / "launch" / words[3]).exists() and given.keys() <= arguments.keys()
    assert getattr(wiring, name)(wiring.defaults(arguments, **given))


def test_the_python_example_finds_what_is_looked_at(capsys):
    (code,) = blocks("docs/tracking.md", "python")
    exec(code, {})
    printed = capsys.readouterr().out
    assert printed.count("looks at [") == 2 and "True" in printed


def test_the_headset_example_looks_at_its_cup(capsys):
    (code,), names = blocks("docs/headset.md", "python"), {}
    exec(code, names)
    assert degrees_between(names["ray"].direction, (0.5, -0.05, -0.32)) < 5
    assert capsys.readouterr().out.endswith("right\n")


def test_the_example_files_load(tmp_path):
    texts = [*blocks("docs/files.md", "yaml"), *blocks("docs/calibration.md", "yaml")]
    for name, text in zip(("camera", "profile", "scene", "mount", "spots"), texts, strict=True):
        (tmp_path / name).write_text(text)
    assert read_camera(tmp_path / "camera").fx == 921
    assert Profile.load(tmp_path / "profile").gain == (1.05, 1.2)
    assert len(read_scene(tmp_path / "scene")[1]) == 5
    assert Mount.load(tmp_path / "mount").held_out == pytest.approx(0.0014)
    assert read_spots(tmp_path / "spots")[-1].end == pytest.approx(6 * 2.2)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
