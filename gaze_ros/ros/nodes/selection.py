"""selection_node: rays and objects in; probabilities, proposals and orders out."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial

from hri_msgs.msg import IdsList
from std_msgs.msg import String
from vision_msgs.msg import Detection3D, Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.core.config import setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import seconds
from gaze_ros.core.ray_messages import rays_of
from gaze_ros.core.samples import Proposal
from gaze_ros.intent.selection import SelectionConfig, Selector
from gaze_ros.robots.franka.states import IDLE
from gaze_ros.ros.arm_state import ArmState
from gaze_ros.ros.bags import RECORDED_OPERATOR
from gaze_ros.ros.buttons import Buttons
from gaze_ros.ros.conversion import header_at
from gaze_ros.ros.detections import candidates_message, proposal_message
from gaze_ros.ros.frames import NEWEST_LATCHED, Frames
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.inputs import Input
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import LeanNode, check_fresh, now, run, simulated_time
from gaze_ros.ros.scene_input import SceneInput, SceneInputConfig
from gaze_ros.ros.scene_markers import selection_markers
from gaze_ros.ros.services import offer

_RAYS_FRESH_S, _SHOW_EVERY_S, _REFUSAL_SHOWN_S = 0.5, 0.1, 5.0


@dataclass(frozen=True, kw_only=True)
class SelectionNodeConfig(SceneInputConfig, SelectionConfig):
    """selection_node's parameters."""

    base_frame: str = setting("fr3_link0", "The frame to work in. Its z axis points up.")
    confirm_button: int = setting(0, "On `joy`; -1 is none.", within=(-1, 255))
    claim_button: int = setting(2, "On `joy`; -1 is none.", within=(-1, 255))


class SelectionNode(LeanNode):
    """Decides on the rays' own stamps, so that a replay decides alike."""

    def __init__(self) -> None:
        super().__init__("selection_node")
        self._config = config = declare_config(self, SelectionNodeConfig)
        if config.confirm_button == config.claim_button >= 0:
            raise InputError("confirm_button and claim_button are the same: change one")
        self._selector, self._frames = Selector(config), Frames(self, config.base_frame)
        self._scene, self._arm = SceneInput(self, self._frames, config), ArmState(self)
        self._said: tuple[Proposal | None, str | None] = None, None
        self._refusal, self._stamp = (-math.inf, ""), 0.0
        self._proposals = self.create_publisher(Detection3D, "selection/proposal", NEWEST_LATCHED)
        self._operators = self.create_publisher(IdsList, "selection/operator", NEWEST_LATCHED)
        self._orders = self.create_publisher(Detection3D, "selection/confirmed", 10)
        self._candidates = self.create_publisher(Detection3DArray, "selection/candidates", 1)
        self._markers = self.create_publisher(MarkerArray, "selection/markers", 1)
        remedy = "start gaze_node or xr_node"
        self._rays = Input(
            self, Detection3DArray, "gaze/rays", self._on_rays, config, remedy, depth=100
        )
        self.create_subscription(String, "selection/confirm", self._on_confirm, 10)
        if simulated_time(self):
            self.create_subscription(IdsList, RECORDED_OPERATOR, self._on_recorded_operator, 10)
        offer(self, "selection/claim", self._selector.control.claim)
        offer(self, "selection/release", self._selector.control.release)
        self._buttons = Buttons(
            self, {config.confirm_button: self._on_press, config.claim_button: self._on_claim}
        )
        every(self, _SHOW_EVERY_S, self._show)
        Health(self, self._report)
        self._announce(always=True)

    def _on_rays(self, message: Detection3DArray) -> None:
        stamp = seconds(message.header)
        check_fresh(self, stamp, _RAYS_FRESH_S)
        base_from_sensor = self._frames.from_header(message.header)
        rays, self._stamp = rays_of(message, base_from_sensor), stamp
        self._selector.paused = self._arm.name != IDLE
        nods = self._config.hands_free == "nod"
        heads = self._frames.facings(message, base_from_sensor) if nods else {}
        order = self._selector.update(
            stamp,
            rays,
            self._scene.at(stamp),
            lens=base_from_sensor[:3, 3],
            head_pitches={who: math.atan2(z, math.hypot(x, y)) for who, (x, y, z) in heads.items()},
        )
        self._announce(order)

    def _on_confirm(self, message: String) -> None:
        self._attempt(partial(self._selector.confirm, self._time(), message.data.strip()))

    def _on_press(self, stamp: float) -> None:
        self._attempt(partial(self._selector.press, stamp))

    def _on_claim(self, _: float) -> None:
        self._attempt(self._selector.control.claim)

    def _on_recorded_operator(self, message: IdsList) -> None:
        """A bag holds no service calls, but it holds who they made the operator."""
        control = self._selector.control
        if message.ids and control.operator is None:
            control.give(message.ids[0])
        elif not message.ids and control.operator:
            control.release()

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            result = action()
        except InputError as error:
            result, self._refusal = None, (now(self), str(error))
        self._announce(result if isinstance(result, Proposal) else None)

    def _time(self) -> float:
        """In a replay, only rays move time on."""
        return self._stamp if simulated_time(self) else now(self)

    def _announce(self, order: Proposal | None = None, *, always: bool = False) -> None:
        selector, frame = self._selector, self._frames.frame
        if order:
            self._orders.publish(proposal_message(header_at(order.stamp, frame), order))
        proposal, operator = selector.proposal, selector.control.operator
        if always or proposal is not self._said[0]:
            header = header_at(proposal.stamp if proposal else self._stamp, frame)
            self._proposals.publish(proposal_message(header, proposal))
        if always or operator != self._said[1]:
            header = header_at(self._stamp, frame)
            self._operators.publish(IdsList(header=header, ids=[operator] if operator else []))
        self._said = proposal, operator

    def _show(self) -> None:
        selector = self._selector
        selector.see(self._scene.at(self._time()))
        selector.tick(self._time())
        self._announce()
        header = header_at(self._time(), self._frames.frame)
        if self._candidates.get_subscription_count():
            self._candidates.publish(candidates_message(header, selector))
        if self._markers.get_subscription_count():
            self._markers.publish(selection_markers(header, selector))

    def _report(self) -> Report:
        selector, (when, refusal) = self._selector, self._refusal
        warnings = [refusal] if abs(now(self) - when) < _REFUSAL_SHOWN_S else []
        warnings.append(self._buttons.problem)
        if selector.ray and (
            pair := selector.targets.confusable(selector.ray.origin, selector.ray.sigma)
        ):
            warnings.append(
                f"{pair[0]} and {pair[1]} are too close to tell apart from this seat: move them "
                "apart, left to right, or calibrate the operator"
            )
        if self._config.hands_free == "cube" and not any(
            t.role == "cube" for t in selector.targets.things
        ):
            warnings.append("the scene has no cube to confirm with: add `cube` to the scene file")
        values = {
            "reason": selector.reason(),
            "operator": selector.control.operator or "",
            "parameters": asdict(self._config),
        }
        errors = [self._rays.problem(), self._scene.input.problem()]
        return Report(errors, warnings, values, summary=selector.reason())


def main() -> None:
    run(SelectionNode)
