"""The account of a read: what became of every file, column and row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from nextplace.core.errors import InputError

NAMES_SHOWN = 12


class OtherData(InputError):
    """A file or sheet holds something else. Alone that is an error; among others it is skipped, for `reason`."""

    def __init__(self, reason: str, message: str | None = None) -> None:
        super().__init__(message or f"this cannot be used: {reason}.")
        self.reason = reason


@dataclass
class Account:
    """Filled in while reading. Only `skipped` may name a person, since files and sheets are named after people."""

    rows_read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)  # Entries of a file that never became rows.
    skipped: dict[str, list[str]] = field(default_factory=dict)
    time_formats: list[str] = field(default_factory=list)
    roles: dict[str, list[str]] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def use(self, roles: Mapping[str, Any], unused: Iterable[Any] = ()) -> None:
        """Record the header that took each role in one table, and those that took none."""
        for role, header in roles.items():
            self.roles.setdefault(role, []).append(repr(str(header)))
        self.unused += [repr(str(header)) for header in unused]

    def skip(self, name: str, reason: str, sheet: str | None = None) -> None:
        self.skipped.setdefault(reason, []).append(f"{name} (sheet {sheet!r})" if sheet else name)

    def attrs(self) -> dict[str, Any]:
        """For a result's `attrs`: `rows_read`, `dropped` (rows by reason), `skipped` (names by reason) and `notes`."""
        roles = ", ".join(f"{role} = {listed(headers, ' or ')}" for role, headers in self.roles.items())
        lines = {"Columns": roles, "Unused": listed(self.unused), "Times": listed(self.time_formats, "; ")}
        return {
            "rows_read": int(self.rows_read + self.left_out.total()),
            "dropped": {reason: int(n) for reason, n in (self.dropped + self.left_out).most_common() if n},
            "skipped": self.skipped,
            "notes": [*(f"{topic}: {text}." for topic, text in lines.items() if text), *dict.fromkeys(self.notes)],
        }


def account_lines(attrs: Mapping[Any, Any]) -> Iterator[str]:
    """What a reader did with each file, column and row, in sentences. They name files, so do not publish them.

    Parameters
    ----------
    attrs
        The `attrs` of what a reader, such as `read_traces`, returned.

    Returns
    -------
    iterator of str
        A sentence for each note, and for each reason for skipping files or dropping rows.

    Examples
    --------
    >>> traces = nxp.read_traces(pd.DataFrame({"user": ["ann", None], "place": "home"}))
    >>> list(nxp.account_lines(traces.attrs))[-1]
    'Dropped 1 row without a user.'
    """
    yield from attrs.get("notes", [])
    for reason, names in attrs.get("skipped", {}).items():
        yield f"Skipped {listed(names)}: {reason}."
    for reason, n_rows in attrs.get("dropped", {}).items():
        yield f"Dropped {n_rows:,} {'row' if n_rows == 1 else 'rows'} {reason}."


def listed(names: Iterable[str], separator: str = ", ", most: int = NAMES_SHOWN) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return separator.join(distinct[:most]) + more
