# For franka_bringup's `controllers_yaml:=`: the trajectory controller that pick_place_node drives.
/**:
  controller_manager:
    ros__parameters:
      update_rate: 1000
      thread_priority: 98
      overruns: {manage: false, print_warnings: false}
      joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
      franka_robot_state_broadcaster: {type: franka_robot_state_broadcaster/FrankaRobotStateBroadcaster}
      fr3_arm_controller: {type: joint_trajectory_controller/JointTrajectoryController}

  fr3_arm_controller:
    ros__parameters:
      joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
      command_interfaces: [effort]
      state_interfaces: [position, velocity]
      # The maker's gains. Tolerances travel with each goal.
      gains:
        fr3_joint1: {p: 600.0, d: 30.0}
        fr3_joint2: {p: 600.0, d: 30.0}
        fr3_joint3: {p: 600.0, d: 30.0}
        fr3_joint4: {p: 600.0, d: 30.0}
        fr3_joint5: {p: 250.0, d: 10.0}
        fr3_joint6: {p: 150.0, d: 10.0}
        fr3_joint7: {p: 50.0, d: 5.0}
