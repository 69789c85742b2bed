"""The Pan-AP paper's two applications, tried on simulated people."""
