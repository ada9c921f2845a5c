"""Fits of formats 1 and 2 name their estimators otherwise. Logged models hold copies of them."""

from typing import Any

_FORMAT_1 = {
    **dict.fromkeys(("backprop", "weight_decay", "double_backprop", "smoothing"), "LeNet"),
    "local_srm": "LocalRidge",
    "local_srm_pointwise": "PointwiseRidge",
    "knn": "Knn",
    "nadaraya_watson": "NadarayaWatson",
    "max_margin": "MaxMargin",
    "modern_cnn": "ModernCnn",
    "own_torch": "Module",
}


def upgraded_fit(record: Any) -> Any:
    match record:
        case {"learner": str(module)}:
            name = _FORMAT_1.get(module)
            learner = {
                "estimator": f"usps_srm.estimators.{name}Classifier" if name else "",
                "kind": module.removeprefix("own_") if module.startswith("own_") else "built_in",
            }
        case {"learner": {"estimator": "usps_srm.estimators.CommitteeClassifier"}}:
            learner = {"estimator": "usps_srm.estimators.committee.Pool"}
        case _:
            return record
    return {**record, "learner": learner}
