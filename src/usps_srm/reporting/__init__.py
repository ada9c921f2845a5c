"""The figures, the findings in plain words, and the page that holds them."""

WIDTH = 100  # columns of what a run prints
