"""Which of a date's numbers is the year, the month and the day: by the evidence of all the dates, or not at all."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nextplace.core.errors import InputError
from nextplace.files.tables.cells import as_text
from nextplace.files.tables.opening import InFile

DATE_ORDERS = ("dmy", "mdy", "ymd")
# 31/01/2024, 1-31-2024 or 24.01.31, perhaps after a weekday or a time. Four digits in front can only be a year.
NUMERIC_DATE = r"(^|\s)(\d\d?)([/.-]) ?(\d\d?)[/.-] ?(\d{4}|\d\d)($|[\sT,_.])"
ORDER_OPTION = "--date-order dmy, mdy or ymd (in Python, date_order='dmy')"


def settle_order(columns: Iterable[tuple[object, pd.Series]]) -> str | None:
    """The one order of all the numeric dates in these pairs of a file's name and a column of it; None without any.

    A file whose own dates could be read either way follows the others only if it spells dates as they do, and is not
    left with a single day of each month.
    """
    files, found = zip(*((str(file), distinct_dates(column)) for file, column in columns), strict=True)
    texts = pd.DataFrame({"file": np.repeat(files, list(map(len, found))), "text": pd.concat(found, ignore_index=True)})
    if (dates := _numbers(texts["text"]).join(texts["file"])).empty:
        return None
    orders = _possible_orders(dates)
    if not orders and (dates["a"] > 12).any() and (dates["b"] > 12).any():
        first, second = (dates.loc[dates[part].idxmax(), "text"] for part in "ab")
        raise InputError(f"the data mixes day-first and month-first dates: {first} and {second}.")
    if len(orders) > 1 and (orders != ["dmy", "mdy"] or (dates["a"] != dates["b"]).any()):
        raise _ambiguous(dates)
    order = orders[0] if orders else "dmy"  # If none fits, parsing names the cell at fault.
    if order != "ymd":
        day, month = "ab" if order == "dmy" else "ba"
        telling = dates.loc[dates[day] > 12, "spelling"].unique()
        for (_, spelling), own in dates.groupby(["file", "spelling"]):
            is_monthly = own[day].nunique() == 1 and own[month].nunique() > 1
            if own[day].max() <= 12 and (own[day] != own[month]).any() and (is_monthly or spelling not in telling):
                raise _ambiguous(own)
    return order


def distinct_dates(column: pd.Series) -> pd.Series:
    """What `settle_order` needs of a column: its distinct texts, without their times of day."""
    text = pa.array(as_text(column).array if column.dtype.kind == "O" else [], pa.large_string())
    return pc.replace_substring_regex(text, r"\d\d?:[\d:.]*", "").unique().drop_null().to_pandas()


def year_first(text: pd.Series, order: str) -> pd.Series:
    """Rewrite numeric dates as year-month-day."""
    fields = {"dmy": r"<\5>-\4-\2", "mdy": r"<\5>-\2-\4", "ymd": r"<\2>-\4-\5"}[order]
    text = text.str.replace(NUMERIC_DATE, rf"\1{fields}\6", regex=True)
    for short, year in ((r"<([7-9]\d)>", r"19\1"), (r"<(\d\d)>", r"20\1"), (r"<(\d{4})>", r"\1")):
        text = text.str.replace(short, year, regex=True)
    return text


def with_named_months(text: pd.Series, is_year_first: bool) -> pd.Series:
    """In 24-Mar-14 the year is the last number, unless the user or the dates themselves say that it is the first."""
    pattern = r"^(\d\d)([-/ ][A-Za-z]{3,}[-/ ])(\d\d)(\s|$)"
    parts = text.astype("str").str.extract(pattern).dropna()
    if len(parts) and (is_year_first or parts[2].nunique() >= 2 * parts[0].nunique()):
        return text.str.replace(pattern, r"\3\2\1\4", regex=True)
    return text


def check_not_half_converted(text: pd.Series) -> None:
    """A spreadsheet of another country swaps the days up to 12 into real dates, and leaves the others as text."""
    converted, left = text[text.str.match(r"\d{4}-\d\d-\d\d", na=False)], _numbers(distinct_dates(text))
    if len(converted) and (converted.str[8:10] <= "12").all() and (left[["a", "b"]].max(axis=1) > 12).all():
        raise InputError(
            f"column {text.name!r} mixes dates like {converted.iloc[0][:10]} with text like {left['text'].iloc[0]}, "
            "so a spreadsheet has probably swapped their day and month; import the original file again, as text."
        )


def _numbers(text: pd.Series) -> pd.DataFrame:
    """The numeric dates among some texts: their three numbers, and how they are spelled."""
    parts = text.str.extract(NUMERIC_DATE).dropna(subset=1)
    text, digits = text[parts.index], parts[4].str.len()
    spelling = parts[2] + digits.astype("str") + text.str.contains("(?i)[ap]\\.?m").astype("str")
    numbers = {"a": parts[1].astype(int), "b": parts[3].astype(int), "c": parts[4].astype(int)}
    is_short = (digits == 2) & (parts[1].str.len() == 2)
    return pd.DataFrame(
        {
            **numbers,
            "is_short": is_short,
            "spelling": spelling,
            "text": parts[1] + parts[2] + parts[3] + parts[2] + parts[4],
        }
    )


def _possible_orders(dates: pd.DataFrame) -> list[str]:
    a, b, c = dates["a"], dates["b"], dates["c"]
    fits = {
        "dmy": a.between(1, 31) & b.between(1, 12),
        "mdy": a.between(1, 12) & b.between(1, 31),
        "ymd": dates["is_short"] & b.between(1, 12) & c.between(1, 31) & ~a.between(date.today().year % 100 + 2, 69),
    }
    orders = [order for order, valid in fits.items() if valid.all()]
    if "ymd" in orders and len(orders) > 1:  # Days change more often than years do.
        if c.nunique() >= 2 * a.nunique():
            return ["ymd"]
        if max(a.nunique(), b.nunique()) >= 2 * c.nunique():
            orders.remove("ymd")
    return orders


def _ambiguous(dates: pd.DataFrame) -> InputError:
    example = dates.iloc[(dates["a"] != dates["b"]).argmax()]
    orders = "year-first or year-last" if "ymd" in _possible_orders(dates) else "day-first or month-first"
    problem = f"{example['text']!r} could be {orders}; say which with {ORDER_OPTION}."
    return InFile(f"{example['file']}: {problem}") if example["file"] else InputError(problem)
