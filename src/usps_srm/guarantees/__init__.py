"""Guarantees for any scikit-learn classifier. docs/guarantees.md is the guide."""

from usps_srm.guarantees.batch import audit
from usps_srm.guarantees.certificate import Certificate
from usps_srm.guarantees.held_out import certify
from usps_srm.guarantees.rejection import RejectingClassifier
from usps_srm.guarantees.search import SRMSearch

__all__ = ["Certificate", "RejectingClassifier", "SRMSearch", "audit", "certify"]
