"""RealSense cameras and their SDK's recordings, through pyrealsense2."""

import itertools
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gaze_ros.core.camera import Camera
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import DeviceError, InputError, require
from gaze_ros.vision.sources.frame import Frame, Frames, Source
from gaze_ros.vision.sources.messages import DEPTH_SKEW_S

_POLL_MS = 100
_SILENCE_S = 5.0


@dataclass(frozen=True, kw_only=True)
class RealSenseConfig(Config):
    """Which camera, and its colour stream."""

    serial: str = setting("", "The camera's serial number; blank takes the first.")
    width: int = setting(
        1280, "Colour width. Fewer pixels on the eyes widen the cone.", within=(320, 1920)
    )
    height: int = setting(720, "Colour height.", within=(180, 1080))
    fps: int = setting(30, "Frames a second.", within=(5, 90))


def open_realsense(config: RealSenseConfig | None = None) -> Source:
    """A camera that is plugged in."""
    config, rs = config or RealSenseConfig(), require("pyrealsense2", "realsense")
    # Asked first, since starting without a camera blocks for 15 s.
    try:
        serials = [device.get_info(rs.camera_info.serial_number) for device in rs.context().devices]
    except RuntimeError as error:
        raise DeviceError(f"cannot list RealSense cameras ({error}): check USB access") from error
    if not serials or config.serial not in ("", *serials):
        found = f"choose one of {serials}" if serials else "plug one into a USB 3 port"
        raise DeviceError(f"no RealSense camera {config.serial}".rstrip() + f" is there: {found}")
    request = rs.config()
    request.enable_device(config.serial or serials[0])
    request.enable_stream(rs.stream.color, config.width, config.height, rs.format.rgb8, config.fps)
    request.enable_stream(rs.stream.depth, rs.format.z16, config.fps)
    return Source(_frames(rs, request, None), live=True)


def open_recording(path: Path) -> Source:
    """A .bag or .db3 file from the SDK's recorder or viewer."""
    rs = require("pyrealsense2", "realsense")
    request = rs.config()
    request.enable_device_from_file(str(path), repeat_playback=False)
    return Source(_frames(rs, request, path))


def _frames(rs: Any, request: Any, recording: Path | None) -> Frames:
    pipeline, align = rs.pipeline(), rs.align(rs.stream.color)
    name = str(recording or "realsense")
    try:
        playback = request.resolve(pipeline).get_device().as_playback() if recording else None
        if playback:
            playback.pause()  # Or it plays as soon as the first of its streams has started.
        profile = pipeline.start(request)
        try:
            if not any(s.stream_type() == rs.stream.color for s in profile.get_streams()):
                raise InputError(f"{name} has no colour stream: record it again with RGB on")
            if playback:
                # Real time drops what we are too slow for, but without it `resume` can deadlock.
                playback.resume()
                playback.set_real_time(False)
            clock, counter, last = DeviceClock(), itertools.count(), None
            while frameset := _next_frameset(rs, pipeline, playback):
                colour = frameset.get_color_frame()
                if not colour or colour.get_timestamp() == last:
                    continue
                last = colour.get_timestamp()
                stamp = last / 1000
                if not recording:
                    stamp = clock.to_host(stamp, time.time())
                depth = _aligned_depth(align, frameset, last)
                yield Frame(
                    _rgb(rs, colour), stamp, name, next(counter), depth, _camera(rs, colour)
                )
        finally:
            pipeline.stop()
    except RuntimeError as error:
        if recording:
            raise InputError(f"{name} does not play ({error}): copy or record it again") from error
        raise DeviceError(
            f"the RealSense camera failed ({error}): use a USB 3 port and a size that it offers, "
            "and close other programs that use it"
        ) from error


def _next_frameset(rs: Any, pipeline: Any, playback: Any) -> Any:
    """None at the end of a recording."""
    for _ in range(round(_SILENCE_S * 1000 / _POLL_MS)):
        arrived, frameset = pipeline.try_wait_for_frames(_POLL_MS)
        if arrived:
            return frameset
        if playback and playback.current_status() == rs.playback_status.stopped:
            return None
    raise RuntimeError(f"no frame for {_SILENCE_S:g} s")


class DeviceClock:
    """Puts a camera's own stamps on the host's clock, whichever domain they are in."""

    def __init__(self) -> None:
        self._offset = 0.0

    def to_host(self, device: float, arrival: float) -> float:
        """Stamps that the SDK has already mapped pass unchanged; others keep their spacing."""
        if not -0.05 <= arrival - (device + self._offset) <= 1.0:
            self._offset = arrival - device
        return device + self._offset


def _rgb(rs: Any, colour: Any) -> Any:
    pixels, layout = np.array(colour.get_data()), colour.profile.format()
    conversions = {
        rs.format.bgr8: cv2.COLOR_BGR2RGB,
        rs.format.rgba8: cv2.COLOR_RGBA2RGB,
        rs.format.bgra8: cv2.COLOR_BGRA2RGB,
        rs.format.yuyv: cv2.COLOR_YUV2RGB_YUYV,
    }
    if layout == rs.format.rgb8:
        return pixels
    if layout not in conversions:
        raise InputError(f"the colour stream is {layout}: record it as RGB8")
    return cv2.cvtColor(pixels.view(np.uint8).reshape(*pixels.shape[:2], -1), conversions[layout])


def _aligned_depth(align: Any, frameset: Any, colour_ms: float) -> Any:
    depth = frameset.get_depth_frame()
    if not depth:
        return None
    # The SDK fills a set with a stale frame when a stream stalls. Slow streams are never close.
    if abs(depth.get_timestamp() - colour_ms) / 1000 > max(DEPTH_SKEW_S, 2 / depth.profile.fps()):
        return None
    units = np.asarray(align.process(frameset).get_depth_frame().get_data())
    return cv2.addWeighted(units, depth.get_units() * 1000, units, 0, 0)


def _camera(rs: Any, colour: Any) -> Camera:
    k = colour.profile.as_video_stream_profile().get_intrinsics()
    # The SDK projects all three Brown-Conrady variants with OpenCV's polynomial, or nearly.
    if k.model in (rs.distortion.ftheta, rs.distortion.kannala_brandt4):
        raise InputError(f"the lens model is {k.model}: use a D400 camera's colour stream")
    return Camera(k.fx, k.fy, k.ppx, k.ppy, k.width, k.height, tuple(k.coeffs))
