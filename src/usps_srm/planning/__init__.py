"""What to run: the config, the methods and their candidates. Quick to import."""
