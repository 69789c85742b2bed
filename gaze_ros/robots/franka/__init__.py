"""Planning and carrying out a pick with a Franka arm. Needs the `arm` extra."""
