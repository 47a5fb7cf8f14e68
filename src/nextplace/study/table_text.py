"""A table's values as the words and rounded numbers that a reader sees."""

import numbers
from typing import Any, NamedTuple

import pandas as pd

NOTHING = "–"
HEADINGS = {  # A CSV file keeps the names.
    "acc1": "Acc@1", "acc5": "Acc@5", "acc10": "Acc@10", "ceiling_bias": "ceiling's bias",
    "ceiling_error": "ceiling's error", "data_set": "data set", "end_error": "error of the end", "eps_m": "ε (m)",
    "fano_error": "limit's error", "hours_limit": "limit for hours", "max_gap": "longest gap", "median_q": "median q",
    "min_duration": "shortest stay", "moves_limit": "limit for moves", "mrr": "MRR", "n_places": "places",
    "n_sites": "sites", "period_h": "period (h)", "pi_max": "limit", "r2": "R²", "r2_lead": "lead in R²",
    "r2_limit": "limit's R²", "r2_metric": "metric's R²", "radius_m": "radius (m)", "reach_m": "reach (m)",
    "relative_error": "relative error", "rho": "ρ", "size_m": "place size (m)", "start_error": "error of the start",
    "top_share": "share at top place",
}  # fmt: skip


class ShownColumn(NamedTuple):
    """`kind` is "label" for a level of the index, "number" or "words". A value with no interval has empty `bounds`."""

    heading: str
    kind: str
    values: list[str]
    bounds: list[str]


def shown_columns(frame: pd.DataFrame, decimals: int) -> list[ShownColumn]:
    """An unnamed whole-number index is left out, and columns `x`, `x_low` and `x_high` become one."""
    no_bounds = [""] * len(frame)
    columns = [
        ShownColumn(_heading(name or ""), "label", [*map(_label, frame.index.get_level_values(level))], no_bounds)
        for level, name in enumerate(frame.index.names if is_labelled(frame) else [])
    ]
    bounded = [name for name in frame.columns if f"{name}_low" in frame.columns and f"{name}_high" in frame.columns]
    ends = {f"{name}_{end}" for name in bounded for end in ("low", "high")}
    for name in (name for name in frame.columns if name not in ends):
        places = _decimals(frame[name], decimals)
        pairs = zip(frame[f"{name}_low"], frame[f"{name}_high"], strict=True) if name in bounded else ()
        bounds = ["" if pd.isna(low) else f"[{_cell(low, places)}, {_cell(high, places)}]" for low, high in pairs]
        kind = "number" if pd.api.types.is_numeric_dtype(frame[name]) else "words"
        values = [_cell(value, places) for value in frame[name]]
        columns.append(ShownColumn(_heading(name), kind, values, bounds or no_bounds))
    return columns


def is_labelled(frame: pd.DataFrame) -> bool:
    """Whether the index says anything, or only numbers the rows."""
    return any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)


def _heading(name: Any) -> str:
    """Other names keep their underscores, since they may be a predictor's or the user's."""
    return HEADINGS.get(name) or _label(name)


def _label(label: Any) -> str:
    if isinstance(label, tuple):
        return "\n".join(map(_label, label))
    return f"{label:g}" if isinstance(label, float) else str(label)


def _decimals(column: pd.Series, decimals: int) -> int:
    """Large numbers need fewer decimals than shares do."""
    if not pd.api.types.is_float_dtype(column) or column.isna().all():
        return decimals
    typical = column.abs().median()
    whole = column.abs().max() > 1 and (column.dropna() % 1 == 0).all()
    return 0 if typical >= 100 or whole else min(decimals, 1) if typical >= 10 else decimals


def _cell(value: Any, decimals: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return NOTHING
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, numbers.Integral):
        return f"{value:,}".replace("-", "−")
    if isinstance(value, numbers.Real):
        return f"{value:z,.{decimals}f}".replace("-", "−")
    return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, pd.Timestamp) else str(value)
