"""The figures that a run draws, by their file names."""

METHOD_FIGURES = ("error_table", "learning_curves", "confusion")
STUDY_FIGURES = {
    "convergence": "convergence",
    "capacity": "capacity",
    "structures": "structures",
    "local": "local_tradeoff",
    "rejection": "rejection",
}
