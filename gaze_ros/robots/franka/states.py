"""The states of a pick, as `pick_place/state` names them."""

IDLE = "idle"
STEPS = (
    *("opening", "rising", "approaching", "descending", "grasping", "lifting", "carrying"),
    *("lowering", "releasing", "retreating", "returning"),
)
LATCHED = (
    *("stopped", "stale_state", "reflex", "goal_refused", "motion_failed", "hand_failed"),
    *("empty_grasp", "dropped", "unreachable", "blocked", "person_too_close"),
)
