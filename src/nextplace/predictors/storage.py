"""Answers that are kept on disk, each under a checksum of all that it depends on."""

import hashlib
from dataclasses import fields
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from nextplace.core.checksums import PACKAGE, checksum, digest
from nextplace.files.writing import atomic_path
from nextplace.predictors.task import Answers, Task
from nextplace.sequences.split import WINDOW

# The code between a task and its answers. What makes the task is covered by the task's own checksum.
ONE_PERSON = tuple(
    f"predictors/{name}.*"
    for name in ("base", "budget", "forest", "_forest", "gru", "network", "stepping", "task", "training")
)
ACROSS_PEOPLE = (
    "predictors/ranker/*",
    "predictors/task.*",
    "stays/places.*",
    "stays/_places.*",
    "core/geo.*",
    "core/labels.*",
)
LIBRARIES = ("jax", "keras", "lightgbm", "numpy", "scipy")


@cache
def code_key(patterns: tuple[str, ...]) -> str:
    files = [file for pattern in patterns for file in PACKAGE.glob(pattern) if file.suffix in (".py", ".so", ".pyd")]
    return digest([sorted(checksum(file) or "" for file in files), WINDOW, [version(name) for name in LIBRARIES]])


def task_key(task: Task, salt: str) -> str:
    """No answer depends on people's labels, so they are left out."""
    key = hashlib.sha256(salt.encode())
    values = [getattr(task, field.name) for field in fields(task) if field.name not in ("users", "validation")]
    for value in map(np.asarray, [*values, *(task.validation or ())]):
        key.update(str(value.shape).encode() + value.tobytes())
    return key.hexdigest()


def store(path: Path, answers: Answers) -> None:
    drawn = answers.places[:, 0] if answers.drawn is None else answers.drawn
    with atomic_path(path) as temporary:
        np.save(temporary, np.column_stack([drawn, answers.places]))


def load(path: Path) -> Answers | None:
    try:
        table = np.load(path)
    except (FileNotFoundError, EOFError, ValueError):  # Not there, or cut short by a power failure.
        return None
    return Answers(table[:, 1:], drawn=table[:, 0])
