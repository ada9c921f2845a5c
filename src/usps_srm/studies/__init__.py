"""The studies. Each file here is one: its name is the id, and it sets `STUDY`."""
