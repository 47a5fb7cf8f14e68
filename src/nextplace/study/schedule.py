"""Which chapters may run at the same time, and how they share the terminal."""

import sys
import threading
from collections.abc import Iterable
from functools import cache

from nextplace.study.sources import Chapter, built_in_sources

MAX_AT_ONCE = 4
MAX_INPUT_BYTES = 50 * 2**20  # With more, each chapter needs the memory for itself.
# By number, the built-in chapters that each reads, or whose people its page is checked against. It follows theirs too.
FOLLOWS = {
    "00": "", "01": "", "02": "01", "03": "02", "04": "03", "05": "04", "06": "03", "07": "05 06", "08": "02",
    "09": "03", "10": "04 08", "11": "10", "12": "05", "13": "07", "14": "05", "15": "02", "21": "03",
    "16": "", "17": "16", "18": "16", "19": "16", "20": "19",
}  # fmt: skip


@cache
def followed(number: str) -> frozenset[str]:
    return frozenset(first for last in FOLLOWS[number].split() for first in (last, *followed(last)))


def waits(chapters: Iterable[Chapter]) -> dict[Chapter, set[Chapter]]:
    """For each chapter, the earlier ones that must end first. One that was added or edited runs alone, in its turn."""
    numbers = {chapter: chapter.name[:2] if _is_known(chapter) else None for chapter in chapters}
    found: dict[Chapter, set[Chapter]] = {}
    for chapter, number in numbers.items():
        found[chapter] = {earlier for earlier in found if not number or numbers[earlier] in {None, *followed(number)}}
    return found


def _is_known(chapter: Chapter) -> bool:
    built_in = Chapter(built_in_sources() / chapter.entry, chapter.entry)
    return chapter.name[:2] in FOLLOWS and chapter.digest == built_in.digest


class Terminal:
    """Standard error for several speakers. The first is heard as it speaks, and each other once those before it end."""

    def __init__(self) -> None:
        self._unheard: dict[Voice, list[str | None]] = {}
        self._lock = threading.Lock()

    def add(self, voice: "Voice", text: str | None) -> None:
        """With None, the speaker has ended."""
        with self._lock:
            self._unheard.setdefault(voice, []).append(text)
            for first, texts in list(self._unheard.items()):
                print(*filter(None, texts), sep="", end="", file=sys.stderr, flush=True)
                if None not in texts:
                    return texts.clear()
                del self._unheard[first]


class Voice:
    """The file of a speaker who comes after all that the terminal has so far."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.write("")

    def write(self, text: str) -> None:
        self._terminal.add(self, text)

    def flush(self) -> None:
        """Nothing is held back that could be heard."""

    def close(self) -> None:
        self._terminal.add(self, None)
