"""A figure as files: a PNG for the page, another for a phone, and a PDF for print."""

import io
import pickle
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_VECTOR_POINTS = 5_000  # A larger cloud makes a PDF slow to write and to open.
PRINT_DPI = 300
PHONE_WIDTHS_IN = (3.7, 4.5)  # On a screen of 390 pixels, 8 points are then 11 and 9 pixels high.
PHONE_PIXELS = 780


@contextmanager
def laid_out(figure: "Figure") -> Iterator[None]:
    """Place everything and label the ticks once, for all the files that the block makes."""
    from matplotlib import rcParams

    engine, dpi = figure.get_layout_engine(), figure.dpi
    if rcParams["savefig.dpi"] != "figure":
        figure.set_dpi(rcParams["savefig.dpi"])  # A text's width depends on it a little.
    with warnings.catch_warnings():
        # A site's name in a script that the font lacks is drawn as boxes; the tables give it in full.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        _lay_out(figure)
        figure.set_layout_engine(None)
        try:
            yield
        finally:
            figure.set_layout_engine(engine)
            figure.set_dpi(dpi)


def png(figure: "Figure", **options: Any) -> bytes:
    return _saved(figure, format="png", metadata={"Software": None}, **options)


def phone_png(figure: "Figure") -> bytes | None:
    """The figure redrawn with one panel across, or None if its labels would then collide."""
    try:
        copy = pickle.dumps(figure)
    except (pickle.PicklingError, AttributeError, TypeError):  # It holds a lambda, say.
        return None
    n_collisions = _n_collisions(figure)
    for width_in in PHONE_WIDTHS_IN:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "constrained_layout not applied")
            try:
                narrow = _stacked(pickle.loads(copy), width_in)
                _turn_crowded_ticks(narrow)
            except UserWarning:
                continue
        if _n_collisions(narrow) <= n_collisions:
            narrow.set_layout_engine(None)
            # A title that has wrapped may reach past the edge.
            return png(narrow, dpi=narrow.dpi, bbox_inches=narrow.get_tightbbox().padded(0.03))
    return None


def pdf(figure: "Figure") -> bytes:
    """With no date or software in it, and in TrueType, since journals refuse Matplotlib's default Type 3 fonts."""
    from fontTools import subset
    from matplotlib import rc_context
    from matplotlib.collections import Collection

    for artist in figure.findobj(Collection):
        if np.shape(artist.get_offsets())[0] > MAX_VECTOR_POINTS:
            artist.set_rasterized(True)
    # The letters are already placed, and cutting down the font's tables for that would take half the time.
    options = partial(subset.Options, drop_tables=[*subset.Options().drop_tables, "GDEF", "GPOS", "GSUB", "MATH"])
    with rc_context({"pdf.fonttype": 42}), patch.object(subset, "Options", options):
        metadata = dict.fromkeys(["Creator", "Producer", "CreationDate"])
        return _saved(figure, format="pdf", dpi=PRINT_DPI, metadata=metadata)


def size_px(picture: bytes) -> tuple[int, int]:
    """The width and height in a PNG's header."""
    return struct.unpack(">II", picture[16:24])


def _lay_out(figure: "Figure") -> None:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    FigureCanvasAgg(figure)  # It keeps its renderer, and with it the size of every text.
    figure.draw_without_rendering()


def _stacked(figure: "Figure", width_in: float) -> "Figure":
    figure.set_dpi(PHONE_PIXELS / width_in)
    panels = [(ax, spec) for ax in figure.axes if (spec := ax.get_subplotspec())]
    specs = list(dict.fromkeys(spec for _, spec in panels))  # Twin axes share theirs.
    height_in = figure.get_figheight()
    if any(spec.get_geometry()[1] > 1 for spec in specs):
        if {spec.is_first_row() for ax, spec in panels if ax.get_title()} == {True}:  # A title heads its column.
            specs.sort(key=lambda spec: spec.colspan.start)
        heights = [len(spec.rowspan) / spec.get_geometry()[0] for spec in specs]
        column = figure.add_gridspec(len(specs), 1, height_ratios=heights)
        height_in = height_in * sum(heights) + 0.15 * len(specs)
        for ax, spec in panels:
            ax.set_subplotspec(column[specs.index(spec)])
            ax.tick_params(labelleft=ax.yaxis.get_ticks_position() != "right")
            if not ax.get_ylabel():
                ax.set_ylabel(max(other.get_ylabel() for other in ax.get_shared_y_axes().get_siblings(ax)))
            if not ax.xaxis.get_tick_params().get("labeltop"):
                ax.tick_params(labelbottom=True)
    for owner, legend in [*((figure, one) for one in figure.legends), *((ax, ax.get_legend()) for ax in figure.axes)]:
        if legend and legend.get_window_extent().width > 0.55 * width_in * figure.dpi:
            height_in += _reflow(owner, legend, width_in)
    for text in [*figure.texts, *(title for ax in figure.axes for title in (ax.title, ax.xaxis.label))]:
        text.set_wrap(not text.get_rotation())
    figure.set_size_inches(width_in, height_in)
    figure.set_layout_engine("constrained", h_pad=0.08)
    return figure


def _reflow(owner: Any, legend: Any, width_in: float) -> float:
    """Put a legend that is too wide above its owner in fewer columns, and give the height that this adds."""
    from nextplace.plot.style import legend_columns

    names = [text.get_text() for text in legend.get_texts()]
    is_figure = owner is owner.figure
    n_columns = legend_columns(names, width_in if is_figure else 0.8 * width_in)
    place = {"loc": "outside upper center"} if is_figure else {"loc": "lower right", "bbox_to_anchor": (1, 1)}
    before = legend.get_window_extent().height
    legend.remove()
    options = {"ncols": n_columns, "columnspacing": 1, "title": legend.get_title().get_text()}
    new = owner.legend(legend.legend_handles, names, **options, **place)
    return float(max(new.get_window_extent().height - before, 0) / owner.figure.dpi)


def _turn_crowded_ticks(figure: "Figure") -> None:
    """Lay the figure out, with the labels upright on any horizontal scale that has no room for them."""
    _lay_out(figure)
    if crowded := [ax for ax in figure.axes if _n_overlaps(_boxes(figure, _tick_labels(ax.xaxis)))]:
        for ax in crowded:
            ax.tick_params(axis="x", labelrotation=90)
        figure.set_figheight(figure.get_figheight() + 0.6 * len(crowded))
        _lay_out(figure)


def _n_collisions(figure: "Figure") -> int:
    """How many of the drawn texts lie on one another, or over the figure's edge."""
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for ax in figure.axes:
        texts += [ax.title, *ax.texts, *(legend.get_texts() if (legend := ax.get_legend()) else [])]
        texts += [ax.xaxis.label, ax.yaxis.label, *_tick_labels(ax.xaxis), *_tick_labels(ax.yaxis)]
    boxes = _boxes(figure, texts)
    return _n_overlaps(boxes) + sum(box.x0 < -1 or box.x1 > figure.bbox.x1 + 1 for box in boxes)


def _tick_labels(axis: Any) -> list[Any]:
    """Those in view. A slanted one is left out, since its box is far larger than its letters."""
    low, high = sorted(axis.get_view_interval())
    ticks = axis.get_major_ticks() if axis.axes.axison and axis.get_visible() else []
    labels = [label for tick in ticks if low <= tick.get_loc() <= high for label in (tick.label1, tick.label2)]
    return [label for label in labels if not label.get_rotation() % 90]


def _boxes(figure: Any, texts: list[Any]) -> list[Any]:
    renderer = figure.canvas.get_renderer()  # A text remembers its last one, which had a file's resolution.
    return [text.get_window_extent(renderer) for text in texts if text.get_visible() and text.get_text()]


def _n_overlaps(boxes: list[Any]) -> int:
    return sum(first.fully_overlaps(second) for first, second in combinations(boxes, 2))


def _saved(figure: "Figure", **options: Any) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, **options)
    return content.getvalue()
