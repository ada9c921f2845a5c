"""Local methods under distances that ignore what does not change a digit."""
