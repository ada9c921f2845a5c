"""The config, the steps that it implies, and the jobs that do them."""
