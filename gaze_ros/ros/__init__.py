"""Everything that imports rclpy or ROS messages."""
