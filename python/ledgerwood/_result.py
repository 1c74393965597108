"""What a verb returns, and the one call that runs it."""

import html
import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ledgerwood import _core
from ledgerwood._convert import Data, FilePath, Option, arrow_stream, data_frame, options_text

if TYPE_CHECKING:
    from distributed import Client


class Result:
    """What the command line would write, kept in memory.

    Each table is an attribute with its file's name: `review`, `peers`, `ratios` and so on. `tables` lists them.
    """

    def __init__(self, outcome: _core.Outcome) -> None:
        self._outcome = outcome
        self._frames: dict[str, pd.DataFrame] = {}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json, or an empty dict for a verb that writes none."""
        files = self._outcome.files
        return dict(json.loads(self._outcome.contents("summary.json"))) if "summary.json" in files else {}

    @cached_property
    def tables(self) -> list[str]:
        """The names of the tables."""
        return [name.removesuffix(".csv") for name, is_table in self._outcome.files.items() if is_table]

    @property
    def predictions(self) -> pd.DataFrame:
        """predictions.csv, or the main table of a verb that has none, such as ratios.csv or scores.csv."""
        return self._frame(self.tables[0] if self.tables and "predictions" not in self.tables else "predictions")

    @cached_property
    def model(self) -> "Model":
        """The model that was fitted to every labelled row."""
        if "model.lw" not in self._outcome.files:
            raise AttributeError("model")
        return Model(self._outcome.contents("model.lw"))

    @cached_property
    def report(self) -> str | None:
        """report.html, if the verb writes one."""
        return self._outcome.contents("report.html").decode() if "report.html" in self._outcome.files else None

    def save(self, folder: FilePath) -> None:
        """Writes the files that the command line would write into `--out`."""
        self._outcome.save(folder)

    def _frame(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            self._frames[name] = self._load(name)
        return self._frames[name]

    def _load(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise AttributeError(f"This result has no '{name}'. Its files are: {', '.join(self._outcome.files)}.")
        return data_frame(self._outcome.columns(f"{name}.csv"))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._frame(name)

    def __getstate__(self) -> dict[str, Any]:
        contents = {name: self._outcome.contents(name) for name in self._outcome.files}
        frames = {name: self._frame(name) for name in self.tables}
        return {"text": self._outcome.summary, "contents": contents, "frames": frames}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._outcome = _core.Outcome(state["text"], state["contents"])
        self._frames = state["frames"]
        self.tables = list(self._frames)

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self.tables}

    def __repr__(self) -> str:
        return self._outcome.summary.rstrip()

    def _repr_html_(self) -> str | None:
        # The frame keeps the report's styles and scripts away from the notebook's.
        return self.report and (
            '<iframe title="Ledgerwood report" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:48rem;border:0" srcdoc="{html.escape(self.report)}"></iframe>'
        )


class Model:
    """A fitted model with the way to read its inputs: the contents of model.lw. It pickles."""

    def __init__(self, contents: bytes) -> None:
        self._contents = contents

    def score(self, *data: Data, client: "Client | None" = None, **options: Option) -> Result:
        """Scores new rows, as `ledgerwood score` does. With a Dask `client`, the data is partitioned Parquet."""
        if client is None:
            return run("score", (self, *data), options)
        from ledgerwood._dask import over_partitions

        return over_partitions("score", (self,), data, options, client)

    def predict(self, *data: Data, **options: Option) -> "pd.Series[Any]":
        """The prediction for each row, in order. It keeps the index of a data frame."""
        predictions = run("score", (self, *data), options).predictions["prediction"]
        if len(data) == 1 and isinstance(data[0], pd.DataFrame) and len(data[0]) == len(predictions):
            return predictions.set_axis(data[0].index)
        return predictions

    def inputs(self, *data: Data, **options: Option) -> pd.DataFrame:
        """What an exported model takes for each row, as `ledgerwood ratios --model` writes it."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(file := Path(folder, "model.lw"))
            return run("ratios", data, {**options, "model": file}).predictions

    def export(self, folder: FilePath, **options: Option) -> Result:
        """Writes the model as ONNX or XGBoost JSON, as `ledgerwood export` does."""
        return run("export", (self,), {**options, "out": folder})

    def save(self, file: FilePath) -> None:
        """Writes the model to this file, or to model.lw inside it if it is a folder."""
        target = model_file(file)
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            draft.write_bytes(self._contents)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def __repr__(self) -> str:
        return f"<ledgerwood.Model of {len(self._contents):,} bytes>"


def model_file(path: FilePath) -> Path:
    return Path(path, "model.lw") if Path(path).is_dir() else Path(path)


def run(
    verb: str, data: Iterable[Data | Model], options: Mapping[str, Option], client: "Client | None" = None
) -> Result:
    given = [each for item in data for each in (item if isinstance(item, list | tuple) else [item])]
    tables = sum(not isinstance(item, str | os.PathLike | Model) for item in given)
    sources: list[FilePath | tuple[str, object]] = []
    for item in given:
        if isinstance(item, Model):
            sources.append(("the model", item._contents))
        elif isinstance(item, str | os.PathLike):
            sources.append(item)
        else:
            sources.append((f"table {len(sources) + 1}" if tables > 1 else "the table", arrow_stream(item)))
    config = str(options.get("config") or "")
    text = options_text({name: value for name, value in options.items() if name != "config"})
    if client is None:
        return Result(_core.run(verb, sources, config, text, None))
    from ledgerwood._dask import remote_fits

    with remote_fits(client) as remote:
        return Result(_core.run(verb, sources, config, text, remote))
