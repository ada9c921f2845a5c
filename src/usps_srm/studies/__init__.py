"""One folder for each study. docs/interface.md says what it holds."""
