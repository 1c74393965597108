"""The verbs of the command line. Their options, and the help for them, come from the library."""

import inspect as introspection
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from ledgerwood import _core
from ledgerwood._convert import Data, FilePath, Option
from ledgerwood._result import Model, Result, model_file, run

if TYPE_CHECKING:
    from distributed import Client

Function = TypeVar("Function", bound=Callable[..., object])


def _with_options(verb: str) -> Callable[[Function], Function]:
    def document(function: Function) -> Function:
        lines = [introspection.cleandoc(function.__doc__ or ""), "", "Other Parameters", "----------------"]
        for name, accepts, default, text in _core.options(verb):
            shown = "" if default in ('""', "null", "[]", "{}") else f", default {default}"
            lines += [f"{name} : {accepts}{shown}", textwrap.indent(textwrap.fill(text, 84), "    ")]
        lines += ["config : path", "    A TOML file of these options. Keywords override it."]
        function.__doc__ = "\n".join(lines)
        return function

    return document


@_with_options("inspect")
def read(*data: Data, **options: Option) -> pd.DataFrame:
    """The files or tables as one data frame, read, stacked and joined as every verb would."""
    return run("inspect", data, options).predictions


@_with_options("inspect")
def inspect(*data: Data, **options: Option) -> Result:
    """Shows how the data is read, and what each column holds."""
    return run("inspect", data, options)


@_with_options("sample")
def sample(**options: Option) -> pd.DataFrame:
    """A simulated panel of company accounts."""
    return run("sample", (), options).predictions


@_with_options("ratios")
def ratios(*data: Data, client: "Client | None" = None, **options: Option) -> Result:
    """Trailing items, ratios and classic scores, in `.ratios`. With a Dask `client`, it reads partitioned Parquet."""
    if client is None:
        return run("ratios", data, options)
    from ledgerwood._dask import over_partitions

    return over_partitions("ratios", (), data, options, client)


@_with_options("distress")
def distress(*data: Data, client: "Client | None" = None, **options: Option) -> Result:
    """Bankruptcy risk: a validated model, a probability for each firm, and a report."""
    return run("distress", data, options, client)


@_with_options("fraud")
def fraud(*data: Data, client: "Client | None" = None, **options: Option) -> Result:
    """Statement fraud: a validated model, a review list, and a report."""
    return run("fraud", data, options, client)


@_with_options("forecast")
def forecast(*data: Data, client: "Client | None" = None, **options: Option) -> Result:
    """Next year's return on equity, or any column or ratio, with intervals and a report."""
    return run("forecast", data, options, client)


@_with_options("value")
def value(*data: Data, client: "Client | None" = None, **options: Option) -> Result:
    """Each firm's fair value from other firms' multiples, with its `.peers` and a report."""
    return run("value", data, options, client)


@_with_options("run")
def run_project(project: FilePath, **options: Option) -> Result:
    """Runs and saves the analyses of a project file. The result is their dossier."""
    return run("run", (project,), options)


@_with_options("dossier")
def dossier(*folders: FilePath, **options: Option) -> Result:
    """Joins saved results by firm: a page in `.report`, and a table in `.watchlist`."""
    return run("dossier", folders, options)


@_with_options("efficiency")
def efficiency(*data: Data, **options: Option) -> Result:
    """Bank efficiency: `.scores`, `.peers`, and with periods `.productivity` and `.types`, with a report."""
    return run("efficiency", data, options)


@_with_options("train")
def train(*data: Data, client: "Client | None" = None, **options: Option) -> Result:
    """One fit to every labelled row, with no validation, in `.model`."""
    return run("train", data, options, client)


@_with_options("score")
def score(model: Model | FilePath, *data: Data, client: "Client | None" = None, **options: Option) -> Result:
    """Applies a model to new rows. With a Dask `client`, the data is partitioned Parquet."""
    return _opened(model).score(*data, client=client, **options)


@_with_options("export")
def export(model: Model | FilePath, **options: Option) -> Result:
    """The model as ONNX and as XGBoost JSON, which `out` or `.save` writes."""
    return run("export", (_opened(model),), options)


@_with_options("embed")
def embed(*data: Data, **options: Option) -> Result:
    """The tokens and BERT embedding of each distinct text in a column, in `.embeddings`."""
    return run("embed", data, options)


def _opened(model: Model | FilePath) -> Model:
    return model if isinstance(model, Model) else load(model)


def load(path: FilePath) -> Model:
    """Opens a model.lw, or the one in a folder of results."""
    file = model_file(path)
    _core.check_model(file)
    return Model(file.read_bytes())
