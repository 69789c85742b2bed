"""The robots that rays command. Nothing here knows ROS."""
