"""A Franka FR3 at a table, in MuJoCo. The frame is the base of the arm, with z up."""
