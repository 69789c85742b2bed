import os
from pathlib import Path

import pytest

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and reference tables, which the project may not ship."""
    folder = Path(os.environ.get("GAZE_ROS_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs real data: set GAZE_ROS_SHARED (see docs/architecture.md)")
    return folder


@pytest.fixture(scope="session")
def studio():
    from support import Studio

    return Studio()


@pytest.fixture
def cli(capfd):
    """Run `gaze-ros` in this process."""
    from support import Outcome

    from gaze_ros.cli.main import main

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def robots():
    """Starts stand-ins for Pepper."""
    pytest.importorskip("qi", reason="libqi has no wheel for this Python")
    from pepper_stand_in import Robot

    started = []
    yield lambda *options: started.append(Robot(*options)) or started[-1]
    for robot in started:
        robot.kill()
