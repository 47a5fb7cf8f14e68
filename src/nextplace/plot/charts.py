"""Charts of a long table, each on one pair of axes. A column `x` has its interval in `x_low` and `x_high`."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from nextplace.plot.style import GREY, PALETTE, SEQUENTIAL, axes_for, legend_columns, plain

Limits = tuple[float, float] | None
MARKERS = "osD^vPX*"


def intervals(
    table: pd.DataFrame, value: str, label: str, hue: str | None = None, limits: Limits = None, ax: Axes | None = None
) -> Axes:
    """A dot for each row, with its interval, in a line for each label.

    Parameters
    ----------
    table
        A long table. Its index may serve as columns.
    value, label, hue
        The columns that give the dot, its line and its colour. `VALUE_low` and `VALUE_high` are drawn if they exist.
    limits
        The ends of the scale. A value past one is drawn there as an arrowhead, with its figure.
    ax
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"who": ["a", "b"], "r2": [0.4, 0.7], "r2_low": [0.3, 0.5], "r2_high": [0.5, 0.8]})
    >>> ax = nxp.plot.intervals(table, "r2", "who")
    """
    table = as_columns(table)
    labels, n_hues = levels(table[label]), len(levels(table[hue])) if hue else 1
    ax = axes_for(ax, 0.8 + 0.2 * (n_hues - 1) + line_height_in(labels, n_hues) * len(labels))
    for turn, rows, look in _series(table, hue):
        heights = labels.get_indexer(rows[label]) + min(0.22, 0.8 / n_hues) * (turn - (n_hues - 1) / 2)
        if f"{value}_low" in rows.columns:
            ax.hlines(heights, rows[f"{value}_low"], rows[f"{value}_high"], color=look["color"], linewidth=1.2)
        ax.plot(rows[value], heights, linestyle="", markersize=4.5, **look)
        _mark_beyond(ax, rows[value], heights, limits, look["color"], upright=False)
    _label_lines(ax, labels)
    ax.set(xlabel=plain(value), **({"xlim": limits} if limits else {}))
    return with_legend(ax)


def curves(
    table: pd.DataFrame, x: str, y: str, hue: str | None = None, limits: Limits = None, ax: Axes | None = None
) -> Axes:
    """A line for each hue, in a band if the table has `Y_low` and `Y_high`.

    Parameters
    ----------
    table, hue, limits, ax
        As for `intervals`. The limits are those of `y`.
    x, y
        The columns to draw.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = nxp.plot.curves(pd.DataFrame({"k": [1, 2, 3], "accuracy": [0.4, 0.6, 0.7]}), "k", "accuracy")
    """
    ax = axes_for(ax, 3.2 + 0.18 * (as_columns(table)[hue].nunique() if hue else 0))
    for turn, rows, look in _series(as_columns(table).sort_values(x, kind="stable"), hue, as_columns(table)):
        if f"{y}_low" in rows.columns:
            ax.fill_between(rows[x], rows[f"{y}_low"], rows[f"{y}_high"], color=look["color"], alpha=0.15, linewidth=0)
        ax.plot(rows[x], rows[y], markersize=3.5, markevery=max(len(rows) // 12, 1), zorder=2 + (not turn), **look)
        _mark_beyond(ax, rows[y], rows[x].to_numpy(), limits, look["color"], upright=True)
    ax.set(xlabel=plain(x), ylabel=plain(y), **({"ylim": limits} if limits else {}))
    return with_legend(ax)


def scatter(
    table: pd.DataFrame, x: str, y: str, hue: str | None = None, diagonal: bool = False, ax: Axes | None = None
) -> Axes:
    """A point for each row, such as a person's accuracy against their limit.

    Parameters
    ----------
    table, hue, ax
        As for `intervals`.
    x, y
        The columns to draw.
    diagonal
        Draw the line on which the two are equal.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = nxp.plot.scatter(pd.DataFrame({"limit": [0.7, 0.9], "accuracy": [0.5, 0.8]}), "limit", "accuracy")
    """
    ax = axes_for(ax)
    for turn, rows, look in _series(as_columns(table), hue):
        size, opacity = (5.0, 0.35) if len(rows) > 200 else (14, 0.75)
        ax.scatter([], [], 20, linewidth=0, **look)  # The legend's mark, which must not be faint.
        marks = {"color": look["color"], "marker": look["marker"], "zorder": 1 if turn else 1.5}
        ax.scatter(rows[x], rows[y], size, alpha=opacity, linewidth=0, **marks)
    if diagonal:
        corner = sum(ax.get_xlim()) / 2
        ax.axline((corner, corner), slope=1, color="black", linestyle="--", linewidth=0.8)
    ax.set(xlabel=plain(x), ylabel=plain(y))
    return with_legend(ax)


def spread(table: pd.DataFrame, value: str, label: str, hue: str | None = None, ax: Axes | None = None) -> Axes:
    """How a measure varies among people: a box for the middle half, and whiskers to the 5th and 95th percentiles.

    Parameters
    ----------
    table
        A row for each person.
    value, label, hue, ax
        As for `intervals`.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> people = pd.DataFrame({"group": list("aaabbb"), "limit": [0.5, 0.6, 0.8, 0.7, 0.9, 0.9]})
    >>> ax = nxp.plot.spread(people, "limit", "group")
    """
    table = as_columns(table)
    labels, n_hues = levels(table[label]), len(levels(table[hue])) if hue else 1
    ax = axes_for(ax, 0.8 + line_height_in(labels, n_hues) * len(labels))
    step = 0.75 / n_hues
    for turn, rows, look in _series(table, hue):
        groups = rows.groupby(label, sort=False, observed=True)[value]
        least, low, median, high, most = (groups.quantile(share) for share in (0.05, 0.25, 0.5, 0.75, 0.95))
        heights = labels.get_indexer(median.index) + step * (turn - (n_hues - 1) / 2)
        ax.hlines(heights, least, most, color=look["color"], linewidth=1)
        ax.barh(heights, high - low, 0.7 * step, low, color=look["color"], linewidth=0, label=look["label"])
        ax.plot(median, heights, "o", color="white", markeredgecolor="black", markeredgewidth=0.7, markersize=3.5)
    ax.use_sticky_edges = False
    _label_lines(ax, labels)
    ax.set(xlabel=plain(value))
    return with_legend(ax)


def stacked_bars(table: pd.DataFrame, parts: Sequence[str], label: str, ax: Axes | None = None) -> Axes:
    """A bar for each row, split into parts.

    Parameters
    ----------
    table, label, ax
        As for `intervals`.
    parts
        The columns to stack, from left to right.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"who": ["a", "b"], "stays": [0.8, 0.3], "moves": [0.2, 0.7]})
    >>> ax = nxp.plot.stacked_bars(table, ["stays", "moves"], "who")
    """
    table = as_columns(table)
    labels = levels(table[label])
    ax = axes_for(ax, 0.8 + line_height_in(labels) * len(labels))
    widths = table[list(parts)].fillna(0)
    lefts = widths.cumsum(axis="columns") - widths
    for part, colour in zip(parts, cycle(PALETTE)):
        ax.barh(labels.get_indexer(table[label]), widths[part], 0.7, lefts[part], color=colour, label=plain(part))
    _label_lines(ax, labels)
    return with_legend(ax)


def heat_map(
    table: pd.DataFrame, value: str, label: str, columns: str, limits: Limits = None, ax: Axes | None = None
) -> Axes:
    """A grid of cells, each coloured by its value and showing it to two decimals.

    Parameters
    ----------
    table, value, ax
        As for `intervals`.
    label, columns
        The columns of the table that name a cell's line and its column.
    limits
        The values at the ends of the colour scale.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"metric": list("aabb"), "bins": ["1 h", "2 h"] * 2, "r2": [0.2, 0.4, 0.9, 0.8]})
    >>> ax = nxp.plot.heat_map(table, "r2", "metric", "bins", limits=(0, 1))
    """
    table = as_columns(table)
    labels, heads = levels(table[label]), levels(table[columns])
    ax = axes_for(ax, 1 + line_height_in(labels) * len(labels))
    grid = table.pivot(index=label, columns=columns, values=value).reindex(index=labels, columns=heads).astype(float)
    n_letters = max(int(11 * ax.bbox.width / ax.figure.dpi / len(heads)), 6)
    shade = Normalize(*(limits or ()))
    ax.pcolormesh(grid, cmap=SEQUENTIAL, norm=shade, edgecolors="white", linewidth=0.5)
    for line, column in np.argwhere(grid.notna()):
        number = grid.iat[line, column]
        ink, text = "black" if shade(number) > 0.6 else "white", f"{number:z.2f}".replace("-", "−")
        ax.text(column + 0.5, line + 0.5, text, color=ink, size=8, ha="center", va="center", in_layout=False)
    ax.set_xticks(np.arange(len(heads)) + 0.5, [_wrapped(head, n_letters) for head in heads], rotation=0)
    ax.set_yticks(np.arange(len(labels)) + 0.5, map(plain, labels), rotation=0)
    ax.tick_params(length=0, labelsize=8, labeltop=True, labelbottom=False)
    ax.set(ylim=(len(labels), 0), frame_on=False)
    return ax


def line_height_in(labels: pd.Index, n_hues: int = 1) -> float:
    """The room that each label's line needs."""
    n_text_lines = 1 + max((str(label).count("\n") for label in labels), default=0)
    return 0.1 + max(0.15 * n_text_lines, 0.085 * n_hues)


def as_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index([name for name in table.index.names if name and name not in table.columns])


def levels(column: pd.Series) -> pd.Index:
    """A categorical column keeps its unused levels, so that panels agree on lines and colours."""
    return column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else pd.Index(column.unique())


def _series(
    table: pd.DataFrame, hue: str | None, order: pd.DataFrame | None = None
) -> Iterator[tuple[int, pd.DataFrame, dict[str, Any]]]:
    """Each hue's turn, rows and look. The marker changes with the colour, for those who print in grey."""
    hues = levels((table if order is None else order)[hue]) if hue else [None]
    for turn, (level, colour, marker) in enumerate(zip(hues, cycle(PALETTE), cycle(MARKERS))):
        if len(rows := table[table[hue] == level] if hue else table):
            name = plain(level).replace("\n", ", ") if hue else None
            yield turn, rows, {"color": colour, "marker": marker, "label": name}


def _wrapped(head: object, n_letters: int) -> str:
    parts = re.split(", |\n", plain(head))
    return "\n".join(textwrap.fill(part, n_letters, break_long_words=False) for part in parts)


def _label_lines(ax: Axes, labels: pd.Index) -> None:
    for line in range(1, len(labels), 2):
        ax.axhspan(line - 0.5, line + 0.5, color=GREY, alpha=0.09, linewidth=0, zorder=0)
    ax.set_yticks(range(len(labels)), map(plain, labels))
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def _mark_beyond(ax: Axes, values: pd.Series, across: np.ndarray, limits: Limits, colour: str, upright: bool) -> None:
    for end, side in zip(limits or (), (-1, 1), strict=False):
        beyond = (side * (values - end) > 0).to_numpy()
        for value, position in zip(values[beyond], across[beyond], strict=True):
            point, offset = ((position, end), (0, -9 * side)) if upright else ((end, position), (-16 * side, 0))
            marker = ("v^" if upright else "<>")[side > 0]
            ax.plot(*point, marker, color=colour, markersize=5, clip_on=False, in_layout=False)
            text = (f"{value:.3g}" if abs(value) < 1000 else f"{value:,.0f}").replace("-", "−")
            ax.annotate(text, point, offset, textcoords="offset points", ha="center", va="center", size=8, color=colour)


def with_legend(ax: Axes) -> Axes:
    """Above the axes, where it hides nothing, in as many columns as their width allows."""
    if names := ax.get_legend_handles_labels()[1]:
        n_columns = legend_columns(names, 0.8 * ax.bbox.width / ax.figure.dpi)
        ax.legend(
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=n_columns,
            borderaxespad=0,
            handletextpad=0.3,
            handlelength=1.4,
            columnspacing=1,
        )
    return ax
