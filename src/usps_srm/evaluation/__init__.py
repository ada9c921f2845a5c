"""Folds, selection, statistics and the error table."""
