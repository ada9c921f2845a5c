"""The learning machines. One module a method; `base` says what a learner is."""
