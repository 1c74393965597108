"""The compiled module, from python/src. Options travel as JSON text."""

from os import PathLike
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

version: str

class NoRowsError(ValueError): ...

class Remote(Protocol):
    slots: int
    def run(self, task: bytes) -> bytes: ...
    def stop(self) -> None: ...

class Outcome:
    def __init__(self, summary: str, contents: dict[str, bytes], /) -> None: ...
    @property
    def summary(self) -> str: ...
    @property
    def files(self) -> dict[str, bool]:
        """Each file's name, and whether it is a table."""

    def contents(self, name: str, /) -> bytes: ...
    def columns(self, name: str, /) -> list[tuple[str, str, NDArray[Any], list[str]]]:
        """Each column's name and kind, its numbers, days or codes, and the texts that the codes stand for."""

    def save(self, folder: str | PathLike[str], /) -> None: ...

def run(
    verb: str,
    sources: list[str | PathLike[str] | tuple[str, object]],
    config: str | PathLike[str],
    options: str,
    remote: Remote | None,
) -> Outcome: ...
def verbs() -> list[str]: ...
def options(verb: str, /) -> list[tuple[str, str, str, str]]:
    """Each option's name, what it accepts, its default and its help."""

def check_model(file: str | PathLike[str], /) -> None: ...
def answer_task(task: bytes, threads: int, /) -> bytes: ...

class Estimator:
    @staticmethod
    def fit(
        recipe: str,
        matrix: NDArray[Any],
        columns: list[tuple[str, list[str]]],
        target: NDArray[np.float64],
        classes: list[str],
        weights: NDArray[np.float64],
        firms: NDArray[np.int32],
        threads: int,
        seed: int,
        /,
    ) -> Estimator: ...
    def scores(self, matrix: NDArray[Any], threads: int, raw: bool, /) -> NDArray[np.float64]: ...
    def contributions(self, matrix: NDArray[Any], threads: int, /) -> tuple[NDArray[np.float64], list[float]]: ...
    def export(self, options: str, /) -> Outcome: ...

def invent(
    recipe: str,
    matrix: NDArray[Any],
    columns: list[tuple[str, list[str]]],
    target: NDArray[np.float64],
    classes: list[str],
    threads: int,
    seed: int,
    /,
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """The new rows, a column at a time, and their classes."""

def splits(
    keys: object, events: NDArray[np.float64], options: str, seed: int, /
) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]: ...
