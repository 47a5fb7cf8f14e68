"""A study's input files: their checksums, and that no run replaces them."""

from pathlib import Path

from nextplace.core.checksums import checksum, digest
from nextplace.core.errors import InputError
from nextplace.files.tables.folders import SHAPEFILE_PARTS, walk
from nextplace.study.book import published
from nextplace.study.folder import OutputFolder
from nextplace.study.settings import INPUT_SETTINGS, Settings


def input_checksums(settings: Settings) -> dict[str, list[dict[str, str | None]]]:
    """The name and checksum of each input. The name counts, since it can be a person's id or an activity type."""
    return {
        name: [{"name": path.name, "sha256": content_checksum(path)} for path in paths]
        for name, paths in _inputs(settings).items()
    }


def input_bytes(settings: Settings) -> int:
    paths = [path for paths in _inputs(settings).values() for path in paths]
    return sum(file.stat().st_size for path in paths for file in (walk(path) if path.is_dir() else [path]))


def content_checksum(path: Path) -> str | None:
    """The SHA-256 of a file; of a folder or a shapefile, that of its files' names and checksums."""
    if path.is_dir():
        return digest({file.relative_to(path).as_posix(): checksum(file) for file in walk(path)})
    if path.suffix.lower() == ".shp":
        return digest([checksum(path.with_suffix(suffix)) for suffix in (path.suffix, *SHAPEFILE_PARTS)])
    return checksum(path)


def check_inputs_are_safe(settings: Settings, folder: OutputFolder) -> None:
    """No input may be, hold or link to anything that a run writes."""
    ours = {path.resolve() for path in [*map(folder.results.joinpath, folder.owned()), *published(folder.html)]}
    results, state = folder.results.resolve(), folder.state.resolve()
    for setting, paths in _inputs(settings).items():
        for path in paths:
            files = list(walk(path)) if path.is_dir() else [path]
            for file in files:
                if (real := file.resolve()) in ours or real.is_relative_to(state):
                    raise InputError(f"This run would replace its own input, {file}: copy it, or choose another --out.")
            read = {path, *(path / inner for file in files for inner in file.relative_to(path).parents)}
            if any(results.is_relative_to(place.resolve()) for place in read):
                raise InputError(f"{folder.root} lies inside the {setting}, and would be read: choose another --out.")


def _inputs(settings: Settings) -> dict[str, list[Path]]:
    given = {name: value for name in INPUT_SETTINGS if (value := getattr(settings, name))}
    return {name: value if isinstance(value, list) else [value] for name, value in given.items()}
