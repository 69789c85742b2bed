"""pick_place_node: confirmed picks in, a Franka's goals out."""

import math
import time
from contextlib import suppress
from dataclasses import asdict, dataclass

import numpy as np
from std_msgs.msg import String
from vision_msgs.msg import Detection3D, Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import setting
from gaze_ros.core.errors import GazeRosError, InputError
from gaze_ros.core.ray_messages import rays_of
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.robots.franka.pick_place import PickPlace, PickPlaceConfig
from gaze_ros.robots.franka.states import IDLE, LATCHED, STEPS
from gaze_ros.ros import arm_state
from gaze_ros.ros.buttons import Buttons
from gaze_ros.ros.conversion import header_at
from gaze_ros.ros.detections import object_message, proposal_of
from gaze_ros.ros.frames import Frames
from gaze_ros.ros.franka import FrankaDriver, FrankaState
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.inputs import Input
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import LeanNode, now, run, simulated_time
from gaze_ros.ros.scene_input import SceneInput, SceneInputConfig
from gaze_ros.ros.scene_markers import path_markers
from gaze_ros.ros.services import offer

_TICK_S, _SHOW_EVERY_S = 0.025, 0.25
_HEADS_KEPT_S, _REFUSAL_SHOWN_S, _LAST_HALT_S = 2.0, 5.0, 2.0


@dataclass(frozen=True, kw_only=True)
class PickPlaceNodeConfig(SceneInputConfig, PickPlaceConfig):
    """pick_place_node's parameters."""

    stop_button: int = setting(1, "On `joy`; -1 is none.", within=(-1, 255))


class PickPlaceNode(LeanNode):
    """It runs no network, so a stop never waits for one."""

    def __init__(self) -> None:
        super().__init__("pick_place_node")
        self._config = config = declare_config(self, PickPlaceNodeConfig)
        self._refuse_simulated_time()
        arm = Arm.load(config.arm)
        self._state, self._driver = FrankaState(self, arm), FrankaDriver(self, arm)
        self._machine = PickPlace(config, self._driver, now(self))
        self._frames = Frames(self, arm.base_frame)
        self._scene = SceneInput(self, self._frames, config)
        self._eyes: dict[str, tuple[float, Array]] = {}
        self._preview: Array | None = None
        self._may_have_crashed = config.motion
        self._said, self._refusal = "", (-math.inf, "")
        self._states = self.create_publisher(String, arm_state.TOPIC, 10)
        self._moves = self.create_publisher(Detection3D, "pick_place/moved", 10)
        self._markers = self.create_publisher(MarkerArray, "pick_place/markers", 1)
        offer(self, "pick_place/stop", self._stop)
        offer(self, "pick_place/reset", self._machine.reset)
        offer(self, "pick_place/release", self._machine.release)
        Buttons(self, {config.stop_button: lambda _: self._stop()}, even_stale=True)
        self.create_subscription(Detection3D, "selection/confirmed", self._on_order, 10)
        self.create_subscription(Detection3D, "selection/proposal", self._on_proposal, 1)
        remedy = "start gaze_node, or only the operator's head at the confirmation is avoided"
        self._rays = Input(self, Detection3DArray, "gaze/rays", self._on_rays, config, remedy)
        every(self, _TICK_S, self._tick)
        every(self, _SHOW_EVERY_S, self._show)
        Health(self, self._report)

    def close(self) -> None:
        if self._machine.state in STEPS:
            self._machine.stop()
        deadline = time.monotonic() + _LAST_HALT_S
        while self._machine.halting and time.monotonic() < deadline:
            self.executor.spin_once(timeout_sec=_TICK_S)
        self._state.close()

    def _refuse_simulated_time(self) -> None:
        """Under a bag's clock, its old confirmations would look fresh."""
        if self._config.motion and simulated_time(self):
            raise InputError("a replay must not move the arm: turn off `motion` or `use_sim_time`")

    def _stop(self) -> None:
        self._machine.stop()
        self._announce()

    def _on_order(self, message: Detection3D) -> None:
        self._tick()
        try:
            self._refuse_simulated_time()
            order = proposal_of(message, self._frames.from_header(message.header))
            self._machine.order(order, self._scene.at(now(self)))
        except InputError as error:
            self._refusal = now(self), str(error)
            self.get_logger().warning(f"no pick: {error}")
        self._announce()

    def _on_proposal(self, message: Detection3D) -> None:
        self._preview = None
        if message.id and self._machine.state == IDLE and self._markers.get_subscription_count():
            with suppress(GazeRosError):  # If it is confirmed all the same, the state says why.
                proposal = proposal_of(message, self._frames.from_header(message.header))
                self._preview = self._machine.preview(proposal, self._scene.at(now(self))).trace

    def _on_rays(self, message: Detection3DArray) -> None:
        for ray in rays_of(message, self._frames.from_header(message.header)):
            self._eyes[ray.id] = now(self), ray.origin

    def _tick(self) -> None:
        measured, time_now = self._state.read(), now(self)
        self._eyes = {k: v for k, v in self._eyes.items() if abs(time_now - v[0]) < _HEADS_KEPT_S}
        eyes = np.array([origin for _, origin in self._eyes.values()]).reshape(-1, 3)
        self._machine.tick(time_now, measured, eyes)
        if self._may_have_crashed and not self._driver.missing():
            self._may_have_crashed = False
            self._driver.halt()  # A goal outlives the node that sent it.
        while self._machine.moved:
            header = header_at(time_now, self._frames.frame)
            self._moves.publish(object_message(header, self._machine.moved.popleft()))
        self._announce()

    def _announce(self, *, always: bool = False) -> None:
        state = self._machine.state
        if state != self._said:
            self.get_logger().info(f"{state}: {self._machine.detail}".removesuffix(": "))
        if always or state != self._said:
            self._states.publish(String(data=state))
        self._said = state

    def _show(self) -> None:
        self._announce(always=True)
        if self._markers.get_subscription_count():
            plan, header = self._machine.plan, header_at(now(self), self._frames.frame)
            trace = plan.trace if plan and self._preview is None else self._preview
            state = self._machine.state + ("" if self._config.motion else " (dry run)")
            self._markers.publish(path_markers(header, trace, state))

    def _report(self) -> Report:
        machine, (when, refusal) = self._machine, self._refusal
        summary = f"{machine.state}: {machine.detail}".removesuffix(": ")
        errors = [f"{summary}: call pick_place/reset to go on"] if machine.state in LATCHED else []
        warnings = [refusal] if abs(now(self) - when) < _REFUSAL_SHOWN_S else []
        warnings.append(self._scene.input.fault)
        if self._config.motion:
            errors += [self._state.problem or machine.staleness(), self._driver.missing()]
            if machine.runs_on:
                errors.append("the arm is not known to be at rest: use the hardware stop")
            warnings.append(self._rays.problem())
        else:
            warnings.append(machine.detail or "dry run: set `motion` to move the arm")
        values = {
            "state": machine.state,
            "holding": machine.holding,
            "parameters": asdict(self._config),
        }
        return Report(errors, warnings, values, summary)


def main() -> None:
    run(PickPlaceNode)
