"""Opening files, compressed or not, so that whatever goes wrong is one sentence with the file's name."""

import codecs
import csv
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa

from nextplace.core.errors import InputError

COMPRESSED = (".gz", ".bz2", ".zst", ".xz", ".zip")
DAMAGE = (OSError, UnicodeError, EOFError, csv.Error, lzma.LZMAError, zipfile.BadZipFile, zlib.error, pa.ArrowException)
OTHER_ENCODING = (
    "the text is in another encoding, or is not text; name the encoding, as in --encoding cp1252 or "
    "--encoding utf-16 (in Python, encoding='cp1252')."
)


class InFile(InputError):
    """An error that already names its file, which is not the one being read."""


@contextmanager
def about(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make any failure to read inside the block an `InputError` that starts with `path`."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"The path of a file is needed, not a {type(path).__name__}.")
    try:
        yield
    except InputError as error:
        if not isinstance(error, InFile) and not str(error).startswith(str(path)):
            error.args = (f"{path}: {error}",)
        raise
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file or folder.") from None
    except DAMAGE as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise InputError(f"{path}: {OTHER_ENCODING}") from None
        raise InputError(f"{path}: the file cannot be read ({str(error).partition(chr(10))[0]}).") from None


def split_name(path: Path) -> tuple[str, str]:
    """The name without its extensions, and the lower-case extension of the format: `a.b.CSV.gz` is `a.b`, `.csv`."""
    inner = Path(path.stem) if path.suffix.lower() in COMPRESSED else path
    return inner.stem, inner.suffix.lower()


def open_bytes(path: Path | pa.Buffer) -> IO[bytes]:
    """Open a file, undoing the compression that its extension names."""
    suffix = path.suffix.lower() if isinstance(path, Path) else ""
    if suffix == ".xz":
        return lzma.open(path)
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if not name.startswith("__MACOSX") and name[-1] != "/"]
            if len(members) != 1:
                raise InputError(f"the archive holds {len(members)} files; unpack it and give the folder.")
            return archive.open(members[0])
    return pa.input_stream(path, compression={".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(suffix))


def open_text(path: Path | pa.Buffer, encoding: str | None) -> io.TextIOWrapper:
    """Open a file as text: UTF-8 with or without a byte-order mark, unless `encoding` names another."""
    return io.TextIOWrapper(open_bytes(path), codec_name(encoding).replace("utf-8", "utf-8-sig"), newline="")


def codec_name(encoding: str | None) -> str:
    """Python's own name for `encoding`, which must exist."""
    try:
        return codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; common ones are utf-8, utf-16 and cp1252.") from None
