"""The steps that every run has. Each `run` wires files to library functions."""
