"""Builds the Cython kernels. NEXTPLACE_BOUNDS_CHECKS=1 turns index checks back on, for debugging."""

import os

from Cython.Build import cythonize
from setuptools import setup

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": os.environ.get("NEXTPLACE_BOUNDS_CHECKS") == "1",
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}

setup(ext_modules=cythonize("src/nextplace/**/*.pyx", compiler_directives=DIRECTIVES, build_dir="build"))
