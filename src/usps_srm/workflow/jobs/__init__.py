"""The functions behind the steps that every run has. Each wires files to library functions."""
