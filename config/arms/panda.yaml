# The Franka Emika Panda. franka_ros2 does not support it: use a community driver on libfranka 0.9,
# and copy this file if that driver's names differ.
version: 1
base_frame: panda_link0
controller: panda_arm_controller
gripper: panda_gripper
joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
lower: [-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973]
upper: [2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973]
speeds: [2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]
accelerations: [3.75, 1.875, 2.5, 3.125, 3.75, 5.0, 5.0]
home: [0, -0.7854, 0, -2.3562, 0, 1.5708, 0.7854]
