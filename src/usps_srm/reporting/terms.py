"""The terms that findings use. The page explains each ahead of the first group that needs it."""

import re
from typing import NamedTuple

from usps_srm.reporting.findings import Finding


class Term(NamedTuple):
    pattern: str
    name: str
    meaning: str


TERMS = [
    Term(
        "95% interval",
        "95% interval",
        "how far a figure could move on another test set of this size.",
    ),
    Term(
        "consistent",
        "Consistent",
        "the paper's figure lies inside our interval. Better and worse mean that it lies outside.",
    ),
    Term(
        r"\bgains?\b",
        "Gain",
        "a fall in test error, in percentage points, on the same test digits. It counts only if "
        "its whole interval lies above zero.",
    ),
    Term(
        "backpropagation",
        "Double backpropagation",
        "training that also penalises how fast the error changes with the pixels. Plain "
        "backpropagation only lowers the training error.",
    ),
    Term(
        r"\blocal\b",
        "Local learning",
        "fitting a small model anew for each test digit, on its nearest training digits, where "
        "global learning fits one model to all.",
    ),
    Term("features", "Features", "what a network's last hidden layer makes of an image."),
    Term("committee", "Committee", "several methods, its members, whose scores are combined."),
    Term("true risk", "True risk", "the error rate on all digits that a source could give."),
    Term(
        r"capacity|\bh\b",
        "Capacity h, or VC dimension",
        "the most points that a machine can label in every possible way.",
    ),
    Term(
        "guaranteed risk|confidence term|paper's bound",
        "Guaranteed risk",
        "the paper's bound on the true risk: the training error plus a confidence term, which "
        "grows with the machine's capacity and falls with the number of examples.",
    ),
    Term(
        "lecture notes",
        "Lecture notes on margins",
        "a second text that we follow, on the margin: the empty band between two classes.",
    ),
    Term(
        "structure",
        "Structure",
        "a sequence of machines, its elements, of growing capacity. The paper takes the one of "
        "least bound; validation takes that of least held-out error.",
    ),
    Term("vacuous", "Vacuous", "a bound that promises no less error than guessing does."),
    Term(
        "proxy",
        "Proxy for h",
        "a stand-in, such as the number of weights, where the true capacity is unknown.",
    ),
    Term(
        "stand-in bound",
        "The stand-in bound",
        "choosing each digit's local fit by the paper's global bound, in place of its local one. "
        "The other criteria weaken that bound, or leave neighbours out in turn.",
    ),
    Term(
        "stiffest",
        "The widest, stiffest fit",
        "the local fit with the most neighbours and the most weight decay.",
    ),
    Term(
        "certificate",
        "Certificate",
        "a bound on the true risk that needs no h, and is right with a chance of 95% if its "
        "premise holds. It rests on held-out digits; or on how little training moved a network "
        "with noisy weights from its starting point, the prior (PAC-Bayes); or on needing few "
        "digits (compression).",
    ),
    Term(
        "pooled|official",
        "Official and pooled split",
        "the training and test digits as they were given, and shuffled together and split anew.",
    ),
    Term(
        "adam|passes",
        "Passes, Adam",
        "a pass shows a network each training digit once. Adam is today's usual optimiser.",
    ),
]


def new_terms(findings: dict[str, list[Finding]]) -> dict[str, list[Term]]:
    """By heading."""
    found: dict[str, list[Term]] = {}
    unexplained = TERMS
    for heading, group in findings.items():
        text = " ".join(f"{f.claim} {f.source} {f.verdict} {f.evidence}" for f in group).lower()
        found[heading] = [term for term in unexplained if re.search(term.pattern, text)]
        unexplained = [term for term in unexplained if term not in found[heading]]
    return found
