"""Every table of a file or a folder, each either read or named as skipped."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from nextplace.core.errors import InputError
from nextplace.files.tables.account import Account, OtherData
from nextplace.files.tables.blocks import SUFFIXES, Table
from nextplace.files.tables.opening import about, split_name

T = TypeVar("T")

HIDDEN = (".", "~$", "__MACOSX")
PROSE = re.compile(r"readme|licen[cs]e|_SUCCESS|_(common_)?metadata|_cabs\.txt", re.IGNORECASE)
SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")


def walk(folder: Path, skip: Callable[[Path, str], None] = lambda path, reason: None) -> Iterator[Path]:
    """The visible files under `folder` in order of name, through links. `skip` hears of what is left out, and why."""

    def inside(here: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        if (real := here.resolve()) in above:
            skip(here, "a link to a folder that holds it")
            return
        for entry in sorted(os.scandir(here), key=lambda entry: entry.name):
            if entry.name.startswith(HIDDEN):
                skip(here / entry.name, "hidden")
            elif entry.is_dir():
                yield from inside(here / entry.name, (*above, real))
            elif entry.is_file():
                yield here / entry.name
            else:
                skip(here / entry.name, "a broken link, or no regular file")

    return inside(folder, ())


def usable_tables(
    path: Path,
    tables_in: Callable[[Path], list[Table]],
    examine: Callable[[Table], T],
    account: Account,
    suffixes: tuple[str, ...] = SUFFIXES,
) -> list[tuple[Table, T]]:
    """Each table under `path` with what `examine` makes of it, such as its roles; at least one.

    A file or sheet for which either function raises `OtherData` goes into the account as skipped.
    """
    usable: list[tuple[Table, T]] = []
    refusals: list[InputError] = []
    skipped: dict[tuple[Path, str | None], str] = {}

    def attempt(file: Path, sheet: str | None, step: Callable[[], None]) -> None:
        try:
            with about(file):
                step()
        except OtherData as error:
            skipped[file, sheet] = error.reason
            refusals.append(error)

    def add(file: Path) -> None:
        for table in tables_in(file):
            if is_folder and "=" in f"{root_name}{file}":
                table = replace(table, partitions=_partitions(file, path))
            attempt(file, table.sheet, lambda table=table: usable.append((table, examine(table))))  # type: ignore[misc]

    with about(path):
        is_folder, root_name = path.is_dir(), path.absolute().name
        for file in walk(path, lambda file, why: skipped.update({(file, None): why})) if is_folder else [path]:
            if is_folder and (reason := _not_data(file, suffixes)):
                skipped[file, None] = reason
            elif not (is_folder and _is_shapefile_part(file)):
                attempt(file, None, lambda file=file: add(file))  # type: ignore[misc]
        if not usable and not refusals:
            raise InputError(f"the folder holds no file that ends in {', '.join(suffixes)}.")
    if not usable:
        raise refusals[0]
    # A folder in which nothing is read, such as another sensor's, is named once.
    folders = {table.path.parent for table, _ in usable} if skipped else set()
    in_use = {above for folder in folders for above in (folder, *folder.parents)}
    named = set()
    for (file, sheet), reason in skipped.items():
        if not (unused := [above for above in file.parents if above not in in_use]):
            account.skip(name_under(path, file), reason, sheet)
        elif (unused[-1], reason) not in named:
            named.add((unused[-1], reason))
            account.skip(name_under(path, unused[-1]) + "/", reason)
    return usable


def name_under(root: Path, path: Path) -> str:
    return path.relative_to(root if root.is_dir() else root.parent).as_posix()


def _not_data(file: Path, suffixes: tuple[str, ...]) -> str | None:
    if PROSE.match(file.name):
        return "a description of the data"
    if (suffix := split_name(file)[1]) not in suffixes and not _is_shapefile_part(file):
        return f"{suffix or 'a file with no extension'} is not a format that is read"
    return None if file.stat().st_size else "empty"


def _is_shapefile_part(file: Path) -> bool:
    return file.suffix.lower() in SHAPEFILE_PARTS and file.with_suffix(".shp").exists()


def _partitions(file: Path, root: Path) -> dict[str, str | None]:
    """The columns that Hive's layout keeps in the names of folders: `user=ann/day=2024-01-31/part-0.parquet`."""
    outer = [name for name in root.absolute().parts[-2:] if "=" in name and "=" in root.absolute().name]
    pairs = [name.split("=", 1) for name in (*outer, *file.parts[len(root.parts) : -1]) if "=" in name]
    return {unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for key, value in pairs}
