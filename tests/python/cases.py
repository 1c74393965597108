"""A small run of each verb."""

from functools import cache

from banks import banks

import ledgerwood as lw

LABELS = ["failed", "misstated"]
BANKS = {"inputs": ["capital", "staff"], "outputs": "income", "carry": "deposits", "bad": "npl"}
BOOST = {"learner": "boost", "set": {"n_estimators": 15, "learning_rate": 0.2, "max_depth": 3}}


@cache
def _accounts():
    return lw.sample(firms=300, years=7)


def accounts():
    return _accounts().copy()


CASES = {
    "inspect": (accounts, {}),
    "ratios": (accounts, {}),
    "distress": (accounts, {"target": "failed", "drop": ["misstated"], "effort": "quick", "test_size": 0.3}),
    "fraud": (accounts, {"target": "misstated", "drop": ["failed"], "time": "none", "seed": 4, **BOOST}),
    "forecast": (accounts, {"target": "roe", "drop": LABELS, "horizon": ["1", "2"], **BOOST}),
    "value": (accounts, {"market_cap": "Market value", "drop": LABELS, "effort": "quick"}),
    "efficiency": (lambda: banks(40, 4), BANKS),
    "train": (accounts, {"target": "failed", **BOOST}),
}


def flags(options):
    """The same options for the `ledgerwood` fixture."""
    words = []
    for name, value in options.items():
        typed = ",".join(value) if isinstance(value, list) else value
        words += [value] if name == "set" else [f"--{name.replace('_', '-')}={typed}"]
    return words
