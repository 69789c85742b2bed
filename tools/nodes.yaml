# What each node takes and gives, for tools/reference_pages.py.
realsense:
  guide: ros
  takes: []
  gives:
    - "`color/image_raw`, `color/camera_info`, `aligned_depth_to_color/image_raw`"
player:
  guide: ros
  takes: []
  gives:
    - "`color/image_raw`, `color/camera_info`, `aligned_depth_to_color/image_raw`"
    - "or a recording's results"
    - "`/clock` on request"
face_detector:
  guide: ros
  takes:
    - "`color/image_raw`"
  gives:
    - "`faces/detections` (vision_msgs/Detection2DArray)"
gaze:
  guide: ros
  takes:
    - "`color/image_raw`, `color/camera_info`, `aligned_depth_to_color/image_raw`"
    - "`faces/detections`"
  gives:
    - "`gaze/rays`, `gaze/raw_rays`, `gaze/markers`, `gaze/image`"
    - "`/humans/faces/...`, `/tf`"
recorder:
  guide: ros
  takes:
    - "every other node's results"
    - "on request, the camera"
  gives:
    - "a rosbag"
mount:
  guide: picking
  takes:
    - "a mount file"
  gives:
    - "`/tf_static`"
scene:
  guide: picking
  takes:
    - "a scene file"
    - "depth and `color/camera_info`"
    - "`pick_place/state`, `pick_place/moved`"
    - "tf"
  gives:
    - "`scene/objects`"
selection:
  guide: picking
  takes:
    - "`gaze/rays`, `scene/objects`, `selection/confirm`, `joy`, `pick_place/state`, tf"
    - "the services `selection/claim`, `selection/release`"
  gives:
    - "`selection/candidates`, `selection/proposal`, `selection/confirmed`"
    - "`selection/operator` (hri_msgs/IdsList), `selection/markers`"
pick_place:
  guide: picking
  takes:
    - "`selection/confirmed`, `selection/proposal`, `scene/objects`, `gaze/rays`, `joy`"
    - "the arm's and the hand's states, tf"
    - "the services `pick_place/stop`, `pick_place/reset`, `pick_place/release`"
  gives:
    - "FollowJointTrajectory, Move and Grasp goals"
    - "`pick_place/state` (String), `pick_place/moved`, `pick_place/markers`"
cell:
  guide: picking
  takes:
    - "the arm's goals"
    - "on `cell/fault`: `none`, `reflex`, `silent`, `inactive` or `take`"
    - "the service `cell/put_back`, which stands the objects where they began"
  gives:
    - "a simulated arm's states, and two cameras"
    - "`cell/image`, `cell/markers`, `cell/truth`"
film:
  guide: picking
  takes:
    - "the cell's pictures and markers"
  gives:
    - "the demo's video"
attention:
  guide: pepper
  takes:
    - "`gaze/rays`, tf"
  gives:
    - "`attention/engaged` (hri_msgs/IdsList): the one who is served, on every frame"
    - "`attention/eyes` (PointStamped)"
    - "`/humans/interactions/gazing`, `/humans/persons/<id>/engagement_status`"
pepper:
  guide: pepper
  takes:
    - "`attention/engaged`, `attention/eyes`, `pepper/say` (String), tf"
  gives:
    - "libqi calls, or `/speech` and `/joint_angles`"
    - "`pepper/stand_in/said`"
visitor:
  guide: pepper
  takes:
    - "tf"
  gives:
    - "a simulated camera, and `visitor/doing`"
xr:
  guide: headset
  takes:
    - "`xr/head`, `xr/left_hand`, `xr/right_hand`, `xr/objects`"
  gives:
    - "`gaze/rays`, `xr/attended_hand` (String), `gaze/markers`, `xr/markers`, `/tf`"
