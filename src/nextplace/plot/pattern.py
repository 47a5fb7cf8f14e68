"""The figure of the pattern predictor's reasons."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from nextplace.plot.style import GREY, PALETTE, panels, plain
from nextplace.predictors.pattern.reasons import Explanation

SHOWN_PLACES = 3
ROW_IN = 0.17
SMALLEST_TERM = 0.005  # Anything less would be a label with no bar.


def explanation(why: Explanation) -> Figure:
    """The evidence behind one of `pattern`'s predictions.

    Parameters
    ----------
    why
        The result of `explain`. The figure shows that person's places.

    Returns
    -------
    Figure
        Each finding's term in the log-odds of leaving, above each kind of evidence for the likeliest destinations.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": ["home", "work", "home", "gym"] * 10})
    >>> figure = nxp.plot.explanation(nxp.explain(seqs, "ann", 0))
    """
    places = why.destinations.drop(index=why.current) if len(why.leaving) else why.destinations
    places = places.head(SHOWN_PLACES).loc[:, lambda terms: terms.abs().max() >= SMALLEST_TERM]
    terms = why.leaving[why.leaving["log_odds"].abs() >= SMALLEST_TERM].sort_values("log_odds", ascending=False)
    sizes = [2 * len(terms)] * bool(len(terms)) + [2 * max(places.shape[1], 2)]
    figure, axes = panels(len(sizes), 1, height_in=1.6 + ROW_IN * sum(sizes), squeeze=False, height_ratios=sizes)
    if len(terms):
        labels = [_label(row.finding, f"{_signed(row.value)} × {_signed(row.weight)}") for row in terms.itertuples()]
        axes[0, 0].barh(labels, terms["log_odds"], color=np.where(terms["log_odds"] > 0, PALETTE[3], GREY), height=0.6)
        title = f"Leave {plain(why.current)}? {why.leave_probability:.0%}"
        axes[0, 0].set(title=title, xlabel="← stay   Log-odds   leave →")
    ax, heights = axes[-1, 0], np.arange(places.shape[1])
    for slot, (place, logits) in enumerate(places.iterrows()):
        label = f"{plain(place)}: {why.probabilities[place]:.1%}"
        ax.barh(heights + (slot - 1) * 0.27, logits, height=0.27, color=PALETTE[slot], linewidth=0, label=label)
    ax.set_yticks(heights, [_label(kind, f"× {_signed(why.destination_weights[kind])}") for kind in places])
    ax.set(title="Where to?", xlabel="Term in each place's logit")
    figure.set_gid("individual")
    if len(places):  # Someone who has only ever been to one place has no destination.
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.6 / (ROW_IN * sizes[-1])))
    for ax in axes.flat:
        ax.axvline(0, color="black", linewidth=0.8)
        ax.invert_yaxis()
    return figure


def _label(evidence: str, numbers: str) -> str:
    """Narrow enough to leave a phone room for the bars."""
    unbroken = numbers.replace(" ", "\N{NO-BREAK SPACE}")
    return textwrap.fill(f"{evidence} ({unbroken})", 27)


def _signed(number: float) -> str:
    return f"{number:z.2f}".replace("-", "−")
