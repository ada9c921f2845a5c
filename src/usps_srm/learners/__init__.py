"""Only what the MLflow models of format 1 import. The learners are in `usps_srm.estimators`."""
