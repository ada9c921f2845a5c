"""Sections 9 to 11: a new fit around each point. Start at `kernels`."""
