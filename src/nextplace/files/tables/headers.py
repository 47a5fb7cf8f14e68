"""Finding the column that plays each role."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from nextplace.core.errors import InputError
from nextplace.files.tables.account import OtherData

# {role: header or position}, where None or "" leaves a role out; or the role of each column of a file without a header.
Columns = Mapping[str, str | int | None] | Sequence[str | None]
Aliases = Mapping[str, Sequence[str]]

UNUSED = (None, "", "-", "_")
HEADERS_SHOWN = 12


@lru_cache(maxsize=4096, typed=True)
def header_key(header: object) -> str:
    """A header without its case, punctuation, offset or bracketed unit: `Location-Lat (deg)` is `locationlat`."""
    return re.sub(r"(?<=.)([(\[].*?[)\]]|(utc|gmt) ?[+−-] ?\d[\d:]*)|[\W_]", "", str(header).casefold())


def parse_columns_option(text: str) -> dict[str, str] | list[str]:
    """Read `user=ID,time=WHEN` or `user,time,lat,lon`, as `--columns` takes them."""
    parts = [[side.strip() for side in part.split("=", 1)] for part in text.split(",")]
    if all(len(part) == 1 for part in parts):
        return [part[0] for part in parts]
    if any(len(part) == 1 for part in parts):
        raise InputError(f"--columns takes either role=header pairs or a list of roles, not both: {text!r}.")
    return {part[0]: part[1] for part in parts}


def is_role_list(columns: Columns | None) -> bool:
    """Whether `columns` describes a file without a header."""
    return columns is not None and not isinstance(columns, Mapping)


def known_headers(aliases: Aliases, columns: Columns | None = None) -> frozenset[str]:
    """The keys of the headers that a reader looks for, by which `tables_in` tells the header from a title."""
    given = [name for name in columns.values() if isinstance(name, str)] if isinstance(columns, Mapping) else []
    return frozenset(_keys(*aliases, *given, *chain.from_iterable(aliases.values())))


def find_columns(headers: Iterable[Any], aliases: Aliases, columns: Columns | None = None) -> dict[str, Any]:
    """Return `{role: header}` for the roles of `aliases` that the table has.

    `columns` decides first, with positions counted from 0. Any other role goes to the header that spells the role
    itself, or else its earliest alias.
    """
    headers = list(headers)
    if columns is None or isinstance(columns, Mapping):
        given = dict(columns or {})
    else:
        given = _positions(columns, len(headers))
    if unknown := [role for role in given if role not in aliases]:
        raise InputError(f"{unknown[0]!r} is not a role of a column; the roles are {', '.join(aliases)}.")
    found = {role: _named(headers, name) for role, name in given.items() if name not in UNUSED}
    if is_role_list(columns):
        return found
    if values := [name for role, name in found.items() if given[role] != name and re.match(r"-?\d+[./-]\d", str(name))]:
        raise InputError(f"the first row holds {values[0]!r}, so it is no header; list the roles with --columns.")
    free: dict[str, list[Any]] = {}
    for header in (header for header in headers if header not in found.values()):
        free.setdefault(header_key(header), []).append(header)
    for role in (role for role in aliases if role not in given):
        if (key := next(filter(free.get, _keys(role, *aliases[role])), None)) is not None:
            found[role] = _only(free.pop(key), role)
    return found


def missing_columns(wanted: str, headers: Iterable[Any], example: Mapping[str, str]) -> OtherData:
    """The error for a table in which `wanted` was not found. `example` maps roles to made-up headers."""
    pairs = ",".join(f"{role}={header}" for role, header in example.items())
    return OtherData(
        f"no {wanted} column",
        f"found no {wanted} among the headers {listed_headers(headers)}; name the columns with --columns {pairs} "
        f"(in Python, columns={dict(example)}), or if there is no header list them in order, with - for an unused "
        f"one: --columns {','.join(example)} (columns={list(example)}).",
    )


@lru_cache(maxsize=1024)
def _keys(*spellings: str) -> tuple[str, ...]:
    return tuple(map(header_key, spellings))


def _positions(roles: Sequence[str | None], n_columns: int) -> dict[str, str | int | None]:
    if isinstance(roles, str) or not isinstance(roles, Collection):
        raise InputError(f"columns must be a list of roles or a mapping from role to header, not {roles!r}.")
    if len(roles) > n_columns:
        raise InputError(f"{len(roles)} columns are listed, but there are only {n_columns}.")
    used = [role for role in roles if role not in UNUSED]
    if len(set(used)) < len(used):
        raise InputError(f"a role is listed twice in the columns {listed_headers(roles)}.")
    return {str(role): position for position, role in enumerate(roles) if role not in UNUSED}


def _named(headers: list[Any], name: str | int) -> Any:
    if name in headers:
        return name
    if matches := [header for header in headers if header_key(header) == header_key(name) != ""]:
        return _only(matches, str(name))
    if str(name).isdecimal() and int(name) < len(headers):
        return headers[int(name)]
    raise OtherData(f"no column {name!r}", f"there is no column {name!r} among the headers {listed_headers(headers)}.")


def _only(matches: Collection[Any], role: str) -> Any:
    if len(matches) > 1:
        raise InputError(f"the headers {listed_headers(matches)} could each be {role!r}; choose one with --columns.")
    return next(iter(matches))


def listed_headers(headers: Iterable[Any]) -> str:
    names = [repr(str(header)[:40]) for header in headers]
    return ", ".join(names[:HEADERS_SHOWN]) + (", ..." if len(names) > HEADERS_SHOWN else "")
