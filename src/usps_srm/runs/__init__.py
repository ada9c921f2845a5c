"""A run's folder: its paths, records and models, and what each file was made from."""
