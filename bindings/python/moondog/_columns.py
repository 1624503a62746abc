"""Columns of NumPy, pandas, Hugging Face and the like as plain Python values. Rows go by position."""

import math
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from moondog._tensors import is_instance, is_torch

_ROWS_AT_ONCE = 256  # of Hugging Face's, which may be encoded pictures


def is_missing(value: Any) -> bool:
    if value is None or isinstance(value, float | np.floating):
        return value is None or math.isnan(value)
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def _is_pandas(values: Any) -> bool:
    return is_instance(values, "pandas", "Series") or is_instance(values, "pandas", "DataFrame")


def _undecoded(column: Any) -> Iterator[Any]:
    """Hugging Face would decode each picture, and its table holds the files themselves."""
    datasets, name = sys.modules["datasets"], column.column_name
    table = column.source.select_columns([name]).with_format(None)
    if isinstance(column.features, datasets.Image) and column.features.decode:
        table = table.cast_column(name, datasets.Image(decode=False))
    for rows in table.iter(_ROWS_AT_ONCE):
        yield from rows[name]


class Column:
    """One argument of a Dataset, with a value for each sample."""

    def __init__(self, name: str, values: Any) -> None:
        self.name, self.values = name, values
        is_whole = isinstance(values, str | bytes | Mapping | set | frozenset)
        if is_whole or not hasattr(values, "__iter__") or getattr(values, "ndim", 1) == 0:
            raise TypeError(
                f"{name} must be a list, an array or a column with a row for each sample, got {values!r:.80}"
            )
        is_table = is_instance(values, "pandas", "DataFrame") or is_instance(values, "datasets", "Dataset")
        if is_table and name in ("paths", "masks"):
            raise TypeError(f'{name} must be one column, such as table["image"], and this is a whole table')
        if not hasattr(values, "__len__"):
            self.values = list(values)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        values = self.values
        if is_instance(values, "datasets", "Column") and is_instance(values.source, "datasets", "Dataset"):
            return iter(values) if values.source.format["type"] == "custom" else _undecoded(values)
        if is_instance(values, "pandas", "DataFrame"):
            values = values.to_numpy()
        if hasattr(values, "to_pylist"):  # Arrow's
            return iter(values.to_pylist())
        if isinstance(values, np.ndarray) and values.ndim > 1:
            return iter(values)
        return iter(values.tolist() if hasattr(values, "tolist") else values)

    def refuse(self, row: int, fault: str, error: type[Exception] = ValueError) -> Exception:
        label = self.values.index[row] if _is_pandas(self.values) else row
        label = label.item() if isinstance(label, np.generic) else label
        where = "" if label == row else f" (index {label!r})"
        return error(f"{self.name}: row {row}{where} {fault}")

    def class_names(self) -> list[str] | None:
        """Those that the column itself has, in the order of their labels."""
        values = self.values
        if is_instance(values, "datasets", "Column"):
            names = getattr(getattr(values.features, "feature", values.features), "names", None)
        else:
            names = getattr(getattr(values, "dtype", None), "categories", None)
        return list(names) if names is not None and all(isinstance(name, str) for name in names) else None

    def lists_classes(self) -> bool:
        """Whether each row is known to be a list of class ids, and no vector."""
        is_listed = is_instance(self.values, "datasets", "Column") and hasattr(self.values.features, "feature")
        return is_listed and self.class_names() is not None


def to_numpy(value: Any) -> Any:
    """Of a torch tensor. Anything else stays."""
    if not is_torch(value):
        return value
    value = value.detach().cpu()
    return (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy()
