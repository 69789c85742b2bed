"""Recordings made by the real RealSense SDK, from its software device."""

import time

import numpy as np
import pyrealsense2 as rs


def write_recording(path, frames, *, baseline=0.0, depth_unit=0.001):
    device, camera = rs.software_device(), frames[0].camera
    device.register_info(rs.camera_info.serial_number, "1")
    depth_sensor, depth = _sensor(device, camera, 0, rs.stream.depth, rs.format.z16, 2)
    colour_sensor, colour = _sensor(device, camera, 1, rs.stream.color, rs.format.rgb8, 3)
    depth_sensor.add_read_only_option(rs.option.depth_units, depth_unit)
    extrinsics = rs.extrinsics()
    extrinsics.rotation, extrinsics.translation = np.eye(3).ravel().tolist(), [baseline, 0, 0]
    depth.register_extrinsics_to(colour, extrinsics)
    recorder = rs.recorder(str(path), device)
    sensors = recorder.query_sensors()
    for sensor in sensors:
        sensor.open(sensor.get_stream_profiles()[0])
        sensor.start(lambda _: None)
    for number, frame in enumerate(frames, start=1):
        units = np.round(frame.depth * 0.001 / depth_unit).astype(np.uint16)
        for sensor, profile, pixels in (
            (depth_sensor, depth, units),
            (colour_sensor, colour, frame.rgb),
        ):
            sensor.set_metadata(rs.frame_metadata_value.actual_fps, 30_000)
            pushed = rs.software_video_frame()
            pushed.bpp, pushed.stride = pixels.strides[1], pixels.strides[0]
            pushed.pixels, pushed.profile = pixels, profile.as_video_stream_profile()
            pushed.timestamp, pushed.domain = 1000 * frame.stamp, rs.timestamp_domain.hardware_clock
            pushed.frame_number, pushed.depth_units = number, depth_unit
            sensor.on_video_frame(pushed)
        time.sleep(1 / 30)  # The file orders its frames by when they were pushed.
    time.sleep(0.3)
    for sensor in sensors:
        sensor.stop()
        sensor.close()


def _sensor(device, camera, uid, kind, layout, bytes_per_pixel):
    intrinsics, stream = rs.intrinsics(), rs.video_stream()
    intrinsics.width, intrinsics.height = stream.width, stream.height = camera.width, camera.height
    intrinsics.fx, intrinsics.fy = camera.fx, camera.fy
    intrinsics.ppx, intrinsics.ppy = camera.cx, camera.cy
    stream.type, stream.fmt, stream.bpp = kind, layout, bytes_per_pixel
    stream.uid, stream.fps, stream.intrinsics = uid, 30, intrinsics
    sensor = device.add_sensor(str(kind))
    return sensor, sensor.add_video_stream(stream, True)
