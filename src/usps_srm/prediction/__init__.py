"""A finished run's answers on new tables and pictures: what `usps-srm predict` does."""
