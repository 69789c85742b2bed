version: 1
base_frame: fr3_link0
camera_frame: table_camera_color_optical_frame
position: [0.2601, -0.61992, 0.8512]
quaternion_xyzw: [-0.98901, -6.03e-05, -0.0002443, 0.1478487]
held_out_mm: 0.6
