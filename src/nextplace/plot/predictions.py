"""Diagrams of the prediction task and of the recurrent network."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from nextplace.plot.style import PALETTE, panels
from nextplace.predictors.budget import DROPOUT
from nextplace.sequences.split import WINDOW, train_length

ORANGE, SKY = PALETTE[1], PALETTE[5]
PALE, FAINT = "#CFE4F2", "#E4E4E4"


def window_diagram(sequence: str) -> Figure:
    """How a sequence is cut into windows, and the windows into training and test.

    Parameters
    ----------
    sequence
        A letter for each place, 30 or more in all.

    Returns
    -------
    Figure
        The sequence, above its first windows and those around the split.

    Examples
    --------
    >>> figure = nxp.plot.window_diagram("HWG" * 10)
    """
    n_train, n_windows = int(train_length(len(sequence))), len(sequence) - WINDOW
    first_test = n_train - WINDOW
    shown = [0, 1, 2, None, first_test - 1, first_test, None, n_windows - 1]
    cells = np.full((len(shown) + 2, len(sequence)), np.nan)
    cells[0] = np.where(np.arange(len(sequence)) < n_train, 0, 2)
    for row, start in enumerate(shown, start=2):
        if start is not None:
            cells[row, start : start + WINDOW] = 0
            cells[row, start + WINDOW] = 1 if start < first_test else 2
    figure, ax = panels(height_in=2.8)
    ax.pcolormesh(cells, cmap=ListedColormap([PALE, SKY, ORANGE]), edgecolors="white", linewidth=1.5)
    for row, column in np.argwhere(np.isfinite(cells)):
        ax.text(column + 0.5, row + 0.55, sequence[column], ha="center", va="center")
    labels = ["sequence", "", *("⋮" if start is None else f"window {start + 1}" for start in shown)]
    ax.set_yticks(np.arange(len(labels)) + 0.5, labels)
    ax.set(xticks=[], ylim=(len(labels), 0), frame_on=False)
    ax.tick_params(length=0)
    key = {"input": PALE, "training target": SKY, "test target": ORANGE}
    figure.legend(handles=[Patch(color=c, label=name) for name, c in key.items()], loc="outside lower center", ncols=3)
    return figure


def network_diagram(sizes: tuple[int, ...]) -> Figure:
    """The layers of the recurrent network, with the shape of what each hands on.

    Parameters
    ----------
    sizes
        The `gru_sizes` of a `budget`. If there are several, letters stand for the two that are chosen.

    Returns
    -------
    Figure
        A row of five boxes.

    Examples
    --------
    >>> figure = nxp.plot.network_diagram((32,))
    """
    embedding, units = (str(sizes[0]),) * 2 if len(sizes) == 1 else ("E", "U")
    layers = {
        "Window": ("place numbers", f"{WINDOW}"),
        "Embedding": ("place vectors", f"{WINDOW} × {embedding}"),
        "GRU": ("tanh; last state", units),
        "Dropout": (f"{DROPOUT:.0%}, in training", units),
        "Dense": ("softmax", "N places"),
    }
    figure, ax = panels(height_in=1.2)
    for x, (name, (note, shape)) in enumerate(layers.items()):
        ax.add_patch(Rectangle((x - 0.41, 0), 0.82, 1, facecolor=PALE if x else FAINT, linewidth=0))
        ax.text(x, 0.76, name, ha="center", va="center", weight="bold")
        ax.text(x, 0.5, note, ha="center", va="center", size=8.5)
        ax.text(x, 0.22, f"out: {shape}", ha="center", va="center", size=8.5)
        if x:
            ax.annotate("", (x - 0.41, 0.5), (x - 0.59, 0.5), arrowprops={"arrowstyle": "->", "color": "black"})
    ax.set(xlim=(-0.45, len(layers) - 0.55), ylim=(0, 1))
    ax.set_axis_off()
    return figure
