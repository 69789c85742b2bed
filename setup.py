from glob import glob

from setuptools import find_packages, setup

NODES = (
    *("realsense", "player", "face_detector", "gaze", "recorder"),
    *("mount", "scene", "selection", "pick_place", "cell", "film"),
    *("attention", "pepper", "visitor", "xr"),
)
EXTRAS = {
    "realsense": ["pyrealsense2"],
    "cnn": ["face-recognition-models"],
    "torch": ["torch>=2.4"],
    "datasets": ["h5py", "scipy", "matplotlib"],
    "arm": ["pin"],
    "pepper": ["qi"],
    "sim": ["moderngl", "mujoco>=3.3.4", "pin", "franky-sim"],
    "demo": ["scikit-image"],
}
EXTRAS["train"] = [*EXTRAS["torch"], *EXTRAS["datasets"], "onnx"]

setup(
    name="gaze_ros",
    version="0.1.0",
    description="3D gaze rays for robots, over ROS 2, from the command line and from Python",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["gaze_ros", "gaze_ros.*"]),
    package_data={
        "gaze_ros": ["py.typed", "models/*", "config/*", "config/*/*"],
        "gaze_ros.sim": ["assets/*"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/gaze_ros"]),
        ("share/gaze_ros", ["package.xml"]),
        ("share/gaze_ros/launch", glob("launch/*.launch.py")),
        ("share/gaze_ros/config", glob("config/*.*")),
        ("share/gaze_ros/config/arms", glob("config/arms/*")),
    ],
    install_requires=[
        "av>=14.1",
        "dlib-bin",
        "numpy",
        "opencv-python-headless",
        "openvino>=2025.0",
        "pillow>=9.5",
        "pyyaml",
        "rosbags>=0.10.11",
        "safetensors",
        "tqdm",
        "transforms3d>=0.4.2",
    ],
    extras_require=EXTRAS,
    entry_points={
        "console_scripts": [
            "gaze-ros = gaze_ros.cli.main:main",
            *(f"{name}_node = gaze_ros.ros.executables:{name}_node" for name in NODES),
        ]
    },
)
