"""A study's traces."""

from dataclasses import fields
from typing import Any

import pandas as pd

from nextplace.files.traces.batches import Options, TraceReader
from nextplace.files.traces.reading import read_traces
from nextplace.study.settings import Settings

KINDS = {
    "fixes": "position fixes, so stays and places will be detected from their coordinates",
    "visits": "ready-made visits, so they are used as stays and none are detected",
    "records": "records that already name a place, so stay detection is skipped",
    "symbols": "symbols with no time, so they are used in the order given",
}


def describe_kind(kind: str) -> str:
    """Say what a kind of rows is, and what a study does with them.

    Parameters
    ----------
    kind
        As from `kind_of`.

    Returns
    -------
    str
        Words that can follow "The rows are".

    Examples
    --------
    >>> nxp.describe_kind("symbols")
    'symbols with no time, so they are used in the order given'
    """
    return KINDS[kind]


def study_reader(settings: Settings) -> TraceReader:
    """A reader of the user's traces, with the study's options."""
    return TraceReader(settings.traces, Options(**_options(settings)))


def study_traces(settings: Settings) -> pd.DataFrame:
    """All the user's traces in one frame."""
    return read_traces(settings.traces, **_options(settings))


def _options(settings: Settings) -> dict[str, Any]:
    return {option.name: getattr(settings, option.name) for option in fields(Options)}
