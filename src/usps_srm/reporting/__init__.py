"""The figures, the findings in plain words, and the page that holds them."""
