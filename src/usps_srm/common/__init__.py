"""What every other package uses: errors, result files, digests and where things are."""
