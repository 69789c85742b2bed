"""Write config/demo's two camera files from rendered markers: `python tools/calibrate_demo.py`."""

from itertools import islice

import numpy as np

from gaze_ros.core.resources import CONFIG
from gaze_ros.intent.camera_calibration import fit_camera, locate_marker
from gaze_ros.intent.mount import Mount
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.robots.franka.kinematics import Kinematics
from gaze_ros.ros.camera_output import OPTICAL_FRAME
from gaze_ros.ros.cell_cameras import TABLE_FRAME
from gaze_ros.sim.cell import layout
from gaze_ros.sim.cell.hand_eye import MARKER_SIDE, marker_pictures
from gaze_ros.sim.sensor import D435_720P

POSES = 20
CAMERAS = {
    "face_camera": (OPTICAL_FRAME, layout.face_camera(layout.DEMO_DISTANCE)),
    "table_camera": (TABLE_FRAME, layout.table_camera()),
}


def main():
    kinematics = Kinematics(Arm.load("fr3"))
    for name, (frame, truth) in CAMERAS.items():
        sightings = (
            (locate_marker(D435_720P, picture, MARKER_SIDE), kinematics.tcp(joints))
            for picture, joints in marker_pictures(truth, np.random.default_rng(0))
        )
        seen, hands = zip(*islice((s for s in sightings if s[0] is not None), POSES), strict=True)
        fit = fit_camera(np.array(seen), np.array(hands))
        mount = Mount(kinematics.arm.base_frame, frame, fit.base_from_camera, fit.held_out.mean())
        mount.save(CONFIG / "demo" / f"{name}.yaml")
        miss = np.linalg.norm(fit.base_from_camera[:3, 3] - truth[:3, 3])
        print(
            f"{name}: {1000 * mount.held_out:.1f} mm held out, {1000 * miss:.1f} mm from the truth"
        )


if __name__ == "__main__":
    main()
