"""Reading numbers and blanks from a column, and naming the cell that cannot be read."""

from contextlib import suppress
from typing import Any, NoReturn, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.labels import label_runs

Cells = TypeVar("Cells", pd.Series, pd.Index)

TEXT_DTYPE = pd.StringDtype("pyarrow", np.nan)
NO_VALUE = ("", "na", "n/a", "nan", "nat", "null", "none", "\\n", "-", "--", "–", "—", "?", ".")
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
LIKE_SIZE = 30
NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def text_array(text: pa.Array) -> pd.arrays.ArrowStringArray:
    """Arrow's text as that of pandas, without a copy or a search for its type."""
    return pd.arrays.ArrowStringArray(text, dtype=TEXT_DTYPE)


def as_text(cells: Cells) -> Cells:
    """As `astype("str")`, which takes longer to find nothing to do than a small column takes to parse."""
    return cells if cells.dtype == TEXT_DTYPE else cells.astype(TEXT_DTYPE)


def normalized(text: Cells, form: str) -> Cells:
    """As `text.str.normalize`, which goes through Python for each value even if all are ASCII."""
    return text if _all(pc.string_is_ascii, text) else text.str.normalize(form)


def first_text(text: pd.Series) -> str:
    """The first value that is not missing, if there is one."""
    cells = pa.array(text.array)
    cells = cells.drop_null() if cells.null_count else cells
    return cells[0].as_py() if len(cells) else ""


def first_of_each(column: pd.Series) -> tuple[NDArray[np.intp], pd.Series]:
    """Each row's position among the first rows of the distinct values, a blank included, and those rows."""
    runs = label_runs(column)
    codes = pd.factorize(runs.codes)[0]
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    return codes.repeat(runs.lengths), column.iloc[(runs.lengths.cumsum() - runs.lengths)[firsts]]


def parse_numbers(column: pd.Series, grouped: bool = False) -> pd.Series:
    """Read a column as float64. Blanks and marks such as NA are NaN; anything else that is no number is an error.

    The decimal mark is a point or a comma. With `grouped`, for counts, either may also separate thousands: the whole
    column settles which, and `1,234` among whole numbers is read as 1234 if they are of a like size.
    """
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64")
    text = as_text(column)
    if grouped:
        text = _ungrouped(text, column.attrs.get("separator"))
    if "," not in first_text(text):  # Arrow is slow to fail.
        with suppress(pa.ArrowInvalid):
            return _floats(text)
    text = normalized(without_blanks(text), "NFKC").str.replace(",", ".").str.replace("−", "-").str.strip("°' ")
    if (bad := text.notna() & ~text.str.fullmatch(NUMBER)).any():
        reject(column, bad, "is not a number")
    return _floats(text)


def without_blanks(text: pd.Series) -> pd.Series:
    """Make marks such as NA and null missing. Not for labels, where they may be names."""
    return text.mask(text.str.strip().str.lower().isin(NO_VALUE + SPREADSHEET_ERRORS))


def reject(column: pd.Series, bad: Any, problem: str) -> NoReturn:
    """Raise an error about the first value of `column` that the mask `bad` marks."""
    first = column[bad].iloc[:1]
    where = f"{column.index.name or 'row'} {first.index[0]}"
    raise InputError(f"{str(first.iloc[0])[:60]!r} in column {column.name!r}, {where}, {problem}.")


def _all(test: Any, text: Cells) -> bool:
    return bool(pc.all(test(pa.array(text.array)), min_count=0).as_py())


def _floats(text: pd.Series) -> pd.Series:
    values = pc.cast(pa.array(text.array), pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(values, text.index, name=text.name, copy=False)


def _ungrouped(text: pd.Series, separator: str | None) -> pd.Series:
    if _all(pc.ascii_is_decimal, text):
        return text
    text = text.str.replace("(\\d)[ '’\u00a0\u202f](\\d{3})", r"\1\2", regex=True)
    for mark, decimal in (",.", ".,"):
        marked = text[text.str.contains(mark, regex=False)]
        if len(marked) and marked.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{decimal}]\d+)?").all():
            whole = text[text.str.fullmatch(r"\d{1,3}", na=False)].astype(float)
            # Whole numbers of a like size show that 1.234 is one too, and the file's separator is no decimal mark.
            is_alike = whole.max() * LIKE_SIZE >= marked.str.replace("[.,]", "", regex=True).astype(float).median()
            is_alike |= whole.max() > 0 and marked.str.contains(r"[1-9]0+$").any()  # As a decimal, 1.200 would be 1.2.
            if is_alike or mark == separator or marked.str.contains(r"[.,].*[.,]").any():
                return text.str.replace(mark, "", regex=False)
            if decimal != separator:
                reject(text, text.isin(marked), "could have a decimal mark or a thousands separator; remove it")
    return text


def shows(text: pd.Series, pattern: str) -> pd.Series:
    """As `text.str.contains`, which warns of groups in a pattern."""
    found = pc.match_substring_regex(pa.array(text.array), pattern).fill_null(False)
    return pd.Series(found.to_numpy(zero_copy_only=False), text.index)
