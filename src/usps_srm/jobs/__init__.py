"""One module a workflow step. Each `run` wires files to library functions."""
