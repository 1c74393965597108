"""Python's tables and keywords as the library takes them, and its tables as data frames."""

import datetime
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray


class ArrowTable(Protocol):
    """Anything with Arrow's C stream interface, such as a table of PyArrow, Polars or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = FilePath | pd.DataFrame | ArrowTable
Scalar: TypeAlias = str | float | bool | datetime.date | os.PathLike[str] | None
Option: TypeAlias = Scalar | Iterable[Scalar] | Mapping[str, Scalar | Iterable[Scalar]]


def options_text(options: Mapping[str, object]) -> str:
    def plain(value: object) -> object:
        if isinstance(value, np.generic) and not isinstance(value, np.datetime64):
            return value.item()
        if isinstance(value, datetime.date):
            return value.strftime("%Y-%m-%d")
        if isinstance(value, os.PathLike | pd.Period):
            return str(value)
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Iterable):
            return sorted(value) if isinstance(value, set | frozenset) else list(value)
        raise TypeError(f"An option takes text, a number, a date, a list or a dict, not {type(value).__name__}.")

    return json.dumps(options, default=plain, allow_nan=False)


def _arrow_column(column: "pd.Series[Any]") -> Any:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.year if column.dtype.name.startswith("period[Y") else column.dt.end_time
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    if column.dtype == np.float16:
        column = column.astype(np.float32)
    categories = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else None
    try:
        if not isinstance(categories, pd.IntervalIndex | pd.PeriodIndex):
            return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        pass
    # Cells of several types go as text, which the library reads as it would a file's.
    return pa.array(column.astype(str).to_numpy(), pa.large_string(), mask=column.isna().to_numpy())


def arrow_stream(table: pd.DataFrame | ArrowTable) -> object:
    """Named levels of a data frame's index become columns. An unnamed index holds row numbers, and is left out."""
    if isinstance(table, pd.DataFrame):
        named = [level for level in table.index.names if level is not None and level not in table.columns]
        columns = [(level, table.index.get_level_values(str(level)).to_series()) for level in named]
        columns += table.items()
        table = pa.table([_arrow_column(column) for _, column in columns], [str(name) for name, _ in columns])
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(f"Give a path, or a pandas, Polars or Arrow table, not {type(table).__name__}.")
    return table.__arrow_c_stream__()


def _frame_column(kind: str, values: NDArray[Any], levels: list[str]) -> Any:
    if kind == "text":
        return pd.Series(levels, dtype="str").array.take(values, allow_fill=True)
    if kind == "date":
        return pd.to_datetime(values, unit="D")
    values = np.where(np.isfinite(values), values, np.nan)
    whole = np.all(values == np.floor(values)) and np.all(np.abs(values) < 2**53)
    return values.astype(np.int64) if whole else values


def data_frame(columns: list[tuple[str, str, NDArray[Any], list[str]]]) -> pd.DataFrame:
    """A column of whole numbers with no gap is integer, as pandas would read it from the CSV file."""
    frame = pd.DataFrame({place: _frame_column(*column[1:]) for place, column in enumerate(columns)}, copy=False)
    return frame.set_axis([column[0] for column in columns], axis="columns")
