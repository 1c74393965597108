"""No folder of the library includes one above it. docs/architecture.md draws the same layers."""

import re
from pathlib import Path

LIBRARY = Path(__file__).parent.parent / "src" / "ledgerwood"
BELOW = {
    "base": [],
    "math": ["base"],
    "table": ["base"],
    "tree": ["base"],
    "io": ["table"],
    "model": ["table", "math"],
    "accounting": ["table"],
    "report": ["table"],
    "learn": ["model", "tree"],
    "prep": ["model", "tree"],
    "evaluate": ["model"],
    "text": ["model"],
    "frontier": ["math"],
    "cluster": ["math"],
    "analysis": ["io", "accounting", "report", "learn", "prep", "evaluate", "text", "frontier", "cluster"],
    "export": ["analysis"],
    "verbs": ["export"],
}


def allowed(layer):
    return {layer}.union(*map(allowed, BELOW[layer]))


def test_includes_point_down():
    includes = [
        (path.relative_to(LIBRARY), layer)
        for path in LIBRARY.rglob("*.*")
        for layer in re.findall(r'#include "ledgerwood/(\w+)/', path.read_text())
    ]
    assert includes
    assert [(str(path), layer) for path, layer in includes if layer not in allowed(path.parts[0])] == []
