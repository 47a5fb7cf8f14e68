"""Before any row is read: which tables hold traces, the roles of their columns, and whose they are."""

import re
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from nextplace.core.errors import InputError
from nextplace.files.tables.account import Account
from nextplace.files.tables.blocks import Table
from nextplace.files.tables.folders import name_under, usable_tables
from nextplace.files.tables.headers import Columns, header_key, is_role_list, known_headers
from nextplace.files.tables.owners import owners_of
from nextplace.files.traces.formats import FIX, GEOLIFE, RECORD, TRACE_SUFFIXES, VISIT, trace_tables
from nextplace.files.traces.roles import ALIASES, asked_roles, columns_of, find_roles, kind_from_roles, with_people
from nextplace.files.traces.unused import nobody_named

FORMATS = (FIX, RECORD, VISIT, GEOLIFE.names)
PERIOD_KEY = re.compile(r"date|time|year|month|week|day|hour|part|bucket|^d[st]$")


class Source(NamedTuple):
    """A table, the header of each of its roles, and whose rows they are if no column says.

    `piece` numbers the files of fixes that one owner has, which are then checked as devices are.
    """

    table: Table
    roles: dict[str, Any]
    owner: str
    piece: int | None


def survey(path: Path, columns: Columns | None, encoding: str | None, account: Account) -> list[Source]:
    """The tables of traces under `path`, which must all be of one kind. The rest go into the account."""
    known, asked = known_headers(ALIASES, columns), asked_roles(columns)

    @cache
    def roles_of(headers: tuple[str, ...], geometry: str | None) -> dict[str, Any]:
        return find_roles(
            list(headers), None if is_role_list(columns) and list(headers) in FORMATS else columns, geometry
        )

    tables_in = partial(trace_tables, encoding=encoding, header=not is_role_list(columns), known=known, account=account)
    found = usable_tables(path, tables_in, lambda it: roles_of(tuple(it.headers), it.geometry), account, TRACE_SUFFIXES)
    has_records = any(table.names is RECORD for table, _ in found)
    has_times = any(kind_from_roles(roles) != "symbols" for _, roles in found)
    kept = []
    for table, roles in found:
        if has_records and table.names is VISIT:
            account.skip(name_under(path, table.path), "Google's own reading of the fixes in Records.json")
        elif has_times and kind_from_roles(roles) == "symbols":
            account.skip(name_under(path, table.path), "no time column", table.sheet)
        else:
            kept.append((table, roles))
    owners = owners_of(path, [table for table, _ in kept])
    n_tables = Counter(owners)
    people_of = cache(
        lambda headers, geometry: with_people(roles_of(headers, geometry), headers, asked, len(kept) == 1)
    )
    sources = []
    for number, ((table, _), owner) in enumerate(zip(kept, owners, strict=True)):
        roles = people_of(tuple(table.headers), table.geometry)
        is_piece = n_tables[owner] > 1 and kind_from_roles(roles) == "fixes" and table.names is not GEOLIFE.names
        is_piece &= not {"user", "device"} & {*roles, *asked}
        sources.append(Source(table, roles, owner, number if is_piece else None))
    earlier = columns_of(sources[0].roles)
    for table, roles, *_ in sources:
        if (names := columns_of(roles)) != earlier:
            raise InputError(f"{table.path}: this has {', '.join(names)}, but earlier files have {', '.join(earlier)}.")
    for key in {key for it in sources if "user" not in {*it.roles, *asked} for key in it.table.partitions}:
        if len({it.table.partitions.get(key) for it in sources}) > 1 and not PERIOD_KEY.search(header_key(key)):
            raise InputError(f"{path}: {nobody_named(key)}")
    return sources
