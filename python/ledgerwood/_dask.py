"""Work on a Dask cluster: fits as tasks, and ratios and scores over partitioned Parquet."""

import json
import logging
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow.dataset
from distributed import Client, Future, get_worker

from ledgerwood import _core
from ledgerwood._convert import Data, FilePath, Option
from ledgerwood._result import Model, Result, run

# Columns that travel with the rows, and are taken off before the library sees them.
ROW = "__ledgerwood_row__"
FIRM = "__ledgerwood_firm__"

Part = dict[str, Any]  # each table by name, and "summary"


def _threads() -> int:
    return int(get_worker().state.nthreads)


def fit(task: bytes) -> bytes:
    return _core.answer_task(task, _threads())


class Remote:
    """Runs the library's tasks on a cluster. The scheduler holds each one, so it outlives a worker."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._stopped = threading.Event()
        self.slots = max(1, sum(client.nthreads().values()))

    def run(self, task: bytes) -> bytes:
        future = self._client.submit(fit, task, pure=False)
        ended = threading.Event()
        future.add_done_callback(lambda _: ended.set())
        while not ended.wait(0.1):
            if self._stopped.is_set():
                future.cancel()
                break
        return bytes(future.result())

    def stop(self) -> None:
        self._stopped.set()


@contextmanager
def remote_fits(client: Client) -> Iterator[Remote]:
    # Rows go inside each task on purpose: scattered ones would be lost with their worker.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        yield Remote(client)


def _read_file(fragment: Any, first_row: int, schema: Any) -> pd.DataFrame:
    return _numbered(fragment.to_table(schema=schema), first_row)


def _numbered(table: Any, first_row: int) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(ignore_metadata=True, types_mapper=pd.ArrowDtype)
    return frame.assign(**{ROW: np.arange(len(frame)) + first_row})


def _with_firm(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    return frame.assign(**{FIRM: frame[column].astype("string[pyarrow]").str.strip()})


def _run_part(
    frame: pd.DataFrame, verb: str, models: Sequence[Model], options: Mapping[str, Option]
) -> Part | ValueError | None:
    """None for an empty part, and the refusal for one whose every row is filtered out."""
    if frame.empty:
        return None
    frame = frame.sort_values(ROW)
    rows = frame[ROW].to_numpy()
    own = {"threads": _threads(), **options, "quiet": True}
    try:
        result = run(verb, (*models, frame.drop(columns=[ROW, FIRM], errors="ignore")), own)
    except _core.NoRowsError as refusal:
        return ValueError(str(refusal))
    tables = {name: getattr(result, name) for name in result.tables}
    return {name: table.assign(row=rows[table["row"] - 1]) for name, table in tables.items()} | {
        "summary": result.summary
    }


def _summary(part: Part | ValueError | None) -> Any:
    return part["summary"] if isinstance(part, dict) else part


def _table(part: Part, name: str, types: Mapping[str, Any]) -> pd.DataFrame:
    table: pd.DataFrame = part[name]
    return table.reindex(columns=list(types)).astype(types)


def _types(part: Part) -> dict[str, dict[str, Any]]:
    return {name: table.dtypes.to_dict() for name, table in part.items() if name != "summary"}


class PartitionedResult(Result):
    """A result whose tables stay on the cluster until they are asked for."""

    def __init__(self, client: Client, parts: list[Future[Any]], summaries: list[dict[str, Any]], rows: int) -> None:
        self._client, self._parts, self._frames = client, parts, {}
        notices = [{*summary["notices"]} for summary in summaries]
        shared = set.intersection(*notices)
        numbered = [f"Part {n}: {text}" for n, own in enumerate(notices, 1) for text in sorted(own - shared)]
        self.summary = {
            "analysis": summaries[0]["analysis"],
            "rows_read": rows,
            "notices": [f"Every part: {text}" for text in sorted(shared)] + numbered,
            "parts": summaries,
        }
        self.report = None

    @cached_property
    def _types(self) -> dict[str, dict[str, Any]]:
        # A column may be whole in one part alone, and reasons.csv has only the columns that have gaps.
        joined: dict[str, dict[str, Any]] = {}
        for part in self._client.gather(self._client.map(_types, self._parts)):
            for name, columns in part.items():
                known = joined.setdefault(name, {})
                for column, dtype in columns.items():
                    known[column] = dtype if known.get(column, dtype) == dtype else np.dtype(float)
        return joined

    @cached_property
    def tables(self) -> list[str]:
        return list(self._types)

    @cached_property
    def model(self) -> Model:
        raise AttributeError("model")

    def to_dask(self, name: str | None = None) -> dd.DataFrame:
        """A table, by default the main one, as a Dask data frame. `row` gives each row's place in the files."""
        name = name or self.tables[0]
        if name not in self.tables:
            raise AttributeError(f"This result has no '{name}'. Its tables are: {', '.join(self.tables)}.")
        types = self._types[name]
        meta = pd.DataFrame({column: pd.Series(dtype=dtype) for column, dtype in types.items()})
        with dask.config.set({"dataframe.convert-string": False}):
            frame: dd.DataFrame = dd.from_delayed(self._client.map(_table, self._parts, name=name, types=types), meta)
        return frame

    def _load(self, name: str) -> pd.DataFrame:
        whole: pd.DataFrame = self._client.compute(self.to_dask(name)).result()
        return whole.sort_values("row", kind="stable", ignore_index=True)

    def save(self, folder: FilePath) -> None:
        """Has the workers write each table as a folder of Parquet files, which must not exist yet."""
        targets = {name: Path(folder, name).absolute() for name in self.tables}
        for target in targets.values():
            if target.exists():
                raise ValueError(f"{target}: it exists already, and may hold other files. Name another folder.")
        for name, target in targets.items():
            self._client.compute(self.to_dask(name).to_parquet(target, write_index=False, compute=False)).result()
        Path(folder, "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")

    def __repr__(self) -> str:
        return f"{self.summary['rows_read']:,} rows in {len(self._parts)} parts, on the cluster."


def _reading(summary: Mapping[str, Any]) -> dict[str, Any]:
    """What the library decides from a whole table, and so must decide alike for every part."""
    found = {key: summary["data"].get(key) for key in ("id", "time", "industry", "periods_a_year")}
    mapping = dict(summary.get("mapping", {}))
    return found | mapping


def _check_agreement(summaries: list[dict[str, Any]]) -> None:
    first, *others = map(_reading, summaries)
    differing = sorted({key for other in others for key in first if other[key] != first[key]})
    if differing:
        raise ValueError(
            f"The parts of the data are not read alike: they differ in {', '.join(differing)}. Settle it with the "
            "options id, time, industry, item, flows and year_end, or use fewer and larger files."
        )


def over_partitions(
    verb: str, models: Sequence[Model], data: Sequence[Data], options: Mapping[str, Option], client: Client
) -> PartitionedResult:
    if len(data) != 1 or not isinstance(data[0], str | os.PathLike) or not Path(data[0]).exists():
        raise ValueError("With a client, give one path: a folder of Parquet files that every worker can read.")
    dataset = pyarrow.dataset.dataset(Path(data[0]).absolute(), format="parquet", partitioning="hive")
    files = sorted(dataset.get_fragments(), key=lambda fragment: fragment.path)
    first_rows = list(accumulate((file.count_rows() for file in files), initial=1))
    if first_rows[-1] == 1:
        raise ValueError(f"{data[0]}: there are no rows in it. Name a folder of Parquet files.")
    meta = _numbered(dataset.schema.empty_table(), 1)
    frame = dd.from_map(_read_file, files, first_rows[:-1], schema=dataset.schema, meta=meta)

    # A firm's history has to be in one part. The first rows show which column the verb takes for the firm.
    shared = {name: value for name, value in options.items() if name not in ("out", "quiet")}
    unfiltered: dict[str, Option] = {**shared, "quiet": True}
    if not models:
        unfiltered |= {"where": "", "min_periods": 1, "as_of": ""}
    trial = run(verb, (*models, dataset.head(1000)), unfiltered).summary
    found, depends_on = trial["data"], trial.get("depends_on", "table" if models else "firm")
    if depends_on == "firm" and found["id"]:
        frame = frame.map_partitions(_with_firm, found["id"]).shuffle(on=FIRM, shuffle_method="tasks")
    elif depends_on == "table" or (depends_on == "firm" and found["firms"]):
        frame = frame.repartition(npartitions=1)

    parts = client.compute([dask.delayed(_run_part)(part, verb, models, shared) for part in frame.to_delayed()])
    answers = client.gather(client.map(_summary, parts))
    parts = [part for part, answer in zip(parts, answers, strict=True) if isinstance(answer, dict)]
    summaries = [answer for answer in answers if isinstance(answer, dict)]
    if not summaries:
        raise next(filter(None, answers))
    _check_agreement(summaries)
    result = PartitionedResult(client, parts, summaries, first_rows[-1] - 1)
    for notice in [] if options.get("quiet") else result.summary["notices"]:
        logging.getLogger("ledgerwood").warning("%s", notice)
    if options.get("out"):
        result.save(str(options["out"]))
    return result
