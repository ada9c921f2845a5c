"""Machines that can be certified, for the `certificates` study. Only `tables` reads test labels."""
