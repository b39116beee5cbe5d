"""What scikit-learn asks of its callers, in every supported version."""

from threading import Lock

# Its modules import one another in circles, which two threads cannot enter at different places.
IMPORTING = Lock()


def logistic_penalty(c: float) -> dict[str, float]:
    """Version 1.10, which needs Python 3.12, replaces ``C`` with its inverse."""
    from sklearn.linear_model import LogisticRegression

    return {"alpha": 1 / c} if "alpha" in LogisticRegression().get_params() else {"C": c}
