"""The rows of the table. Each file here is one: its name is the id, and it sets `METHOD`."""
