"""The lecture notes: structural risk minimisation by the margin."""
