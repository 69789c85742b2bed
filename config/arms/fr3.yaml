# The Franka Research 3 under franka_ros2. Limits are franka_description's.
version: 1
base_frame: fr3_link0
controller: fr3_arm_controller
gripper: franka_gripper
joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
lower: [-2.7437, -1.7837, -2.9007, -3.0421, -2.8065, 0.5445, -3.0159]
upper: [2.7437, 1.7837, 2.9007, -0.1518, 2.8065, 4.5169, 3.0159]
speeds: [2.62, 2.62, 2.62, 2.62, 5.26, 4.18, 5.26]
accelerations: [3.75, 1.875, 2.5, 3.125, 3.75, 5.0, 5.0]
home: [0, -0.7854, 0, -2.3562, 0, 1.5708, 0.7854]
