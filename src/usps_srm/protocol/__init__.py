"""The protocol: folds, fitting a candidate, selection, statistics and the error table."""
