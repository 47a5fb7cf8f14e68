"""Progress of long steps, on standard error."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# A chapter's standard error is no terminal, so the runner asks for progress by naming the seconds between updates.
INTERVAL_VARIABLE = "NEXTPLACE_PROGRESS_S"


def is_watched() -> bool:
    """Standard error may be missing, or be some object that can only write."""
    return bool(getattr(sys.stderr, "isatty", bool)())


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate over `items`, with a progress bar if that takes a while and someone is watching."""
    interval = os.environ.get(INTERVAL_VARIABLE)
    if not interval and not is_watched():
        yield from items
        return
    from tqdm import tqdm

    interval_s = float(interval or 0.2)
    yield from tqdm(items, description, total, leave=False, ncols=90, mininterval=interval_s, delay=max(interval_s, 2))
