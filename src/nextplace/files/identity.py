"""Guards against the two ways to get people wrong unnoticed: merging them, and taking row numbers for them."""

import re
from typing import Any

import pandas as pd

from nextplace.errors import InputError
from nextplace.files.columns import header_key

LIKE_AN_ID = re.compile(r"user|person|subject|partici|respondent|patient|member|owner|driver|device|^name$|^who$|^pid$")
MIN_ROWS = 6
IGNORE_IDS = "give --columns user= (in Python, columns={'user': None})"


def check_not_row_numbers(ids: pd.Series) -> None:
    """A column called just `id` is as often the row's as the person's."""
    if header_key(ids.name) == "id" and len(ids) >= MIN_ROWS and ids.is_unique:
        raise InputError(
            f"column {ids.name!r} differs in every row, so it seems to number rows; name the column of people's ids "
            f"with --columns user=HEADER, or if a file is one person {IGNORE_IDS}."
        )


def check_one_person(unused: pd.DataFrame, times: Any) -> None:
    """Refuse a table with no column of ids if another column seems to tell people apart.

    It does if its header suggests so, or if the rows run in time order only when they are grouped by it.
    """
    time = pd.Series(times)
    disordered = len(time) >= MIN_ROWS and _share_out_of_order(time, pd.Series(0, time.index)) > 0.2
    for header, column in unused.items():
        groups, values = pd.factorize(column.astype("str"))
        if not 2 <= len(values) <= len(column) / 3:
            continue
        if LIKE_AN_ID.search(header_key(header)) or (disordered and _share_out_of_order(time, groups) == 0):
            raise InputError(
                f"no header names the people, but column {header!r} seems to; say so with --columns user={header}, "
                f"or if the file is one person {IGNORE_IDS}."
            )


def _share_out_of_order(time: pd.Series, groups: Any) -> float:
    """The share of rows that do not move on in time within their group, oldest first or newest first."""
    grouped = time.groupby(groups)
    behind = time <= grouped.cummax().groupby(groups).shift()
    ahead = time >= grouped.cummin().groupby(groups).shift()
    return min(behind.mean(), ahead.mean())
