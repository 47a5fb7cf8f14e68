"""One look for every figure, safe for colour-blind readers."""

from collections.abc import Collection, Sequence
from typing import Any

from matplotlib import rc, rcsetup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, NullFormatter, StrMethodFormatter

# Okabe and Ito's colours, strongest first. Grey is for context: baselines, diagonals and everyone else.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442"]
GREY = "#8A8A8A"
SEQUENTIAL = "viridis"
DIVERGING = "RdBu"
WIDTH_IN = 6.6


def use_style() -> None:
    """Give every later Matplotlib figure the book's look. `open_study` calls this, and nothing else does.

    Examples
    --------
    >>> nxp.plot.use_style()
    """
    rc("font", size=9.6)
    rc("text", hinting="no_hinting")  # Quicker, and a label is as wide in the PNG as in the PDF.
    rc("axes", titlesize=10, linewidth=1, axisbelow=True, prop_cycle=rcsetup.cycler(color=PALETTE))
    rc("axes.spines", top=False, right=False)
    rc("xtick", labelsize=8.8)
    rc("ytick", labelsize=8.8)
    rc("legend", fontsize=8.8, frameon=False)
    rc("lines", linewidth=1.2, markersize=4.8)
    rc("patch", edgecolor="white", force_edgecolor=True, linewidth=0.8)
    rc("savefig", dpi=170)


def panels(rows: int = 1, cols: int = 1, height_in: float | None = None, **subplot_options: Any) -> tuple[Figure, Any]:
    """A figure as wide as the book's text.

    Parameters
    ----------
    rows, cols, **subplot_options
        As for Matplotlib's `Figure.subplots`.
    height_in
        By default it suits the number of rows.

    Returns
    -------
    tuple
        The figure, and its axes as `Figure.subplots` returns them.

    Examples
    --------
    >>> figure, (left, right) = nxp.plot.panels(1, 2, sharey=True)
    """
    height_in = height_in or (3.4 if rows == cols == 1 else 0.4 + 2.4 * rows)
    figure = Figure(figsize=(WIDTH_IN, height_in), layout="constrained")
    return figure, figure.subplots(rows, cols, **subplot_options)


def axes_for(ax: Axes | None, height_in: float = 3.2) -> Axes:
    """The caller's axes, or those of a new pyplot figure, which a notebook shows and `plt.show` opens."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(WIDTH_IN, height_in), layout="constrained")[1]


def plain_log_ticks(ax: Axes, axis: str, ticks: Sequence[float] | None = None) -> None:
    """Make a scale logarithmic, and label it 100, not 10².

    Parameters
    ----------
    ax, axis
        The axes, and "x" or "y".
    ticks
        The values to label; by default the powers of ten.

    Examples
    --------
    >>> nxp.plot.plain_log_ticks(nxp.plot.panels()[1], "x")
    """
    ax.set(**{f"{axis}scale": "log"})
    ruler = getattr(ax, f"{axis}axis")
    if ticks is not None:
        ruler.set_ticks(ticks)
    ruler.set_major_formatter(StrMethodFormatter("{x:,g}"))
    # A short axis may hold no power of ten, and then its minor ticks are labelled.
    ruler.set_minor_formatter(LogFormatter() if ticks is None else NullFormatter())


def legend_columns(names: Collection[str], width_in: float) -> int:
    """How many of a legend's entries fit side by side."""
    return max(int(width_in / (0.5 + 0.068 * max(map(len, names)))), 1)


def plain(text: object) -> str:
    """A user's text as a label that Matplotlib draws as it is, never as a formula."""
    return str(text).replace("$", r"\$")
