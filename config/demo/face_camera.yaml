version: 1
base_frame: fr3_link0
camera_frame: camera_color_optical_frame
position: [0.26023, 0.10077, 0.14986]
quaternion_xyzw: [-0.0001092, -0.638687, 0.7694667, 9.17e-05]
held_out_mm: 0.3
