"""Regions from Python, through libpmc and ctypes.

    pmc run -- python3 examples/regions.py

The loader must find libpmc.so.0; set LD_LIBRARY_PATH if it is not installed. A region counts the
interpreter's work too, ctypes' share of its own two calls included.
"""
import ctypes
from contextlib import contextmanager
from typing import Iterator

pmc = ctypes.CDLL("libpmc.so.0")
for function in pmc.pmc_region_begin, pmc.pmc_region_end:
    function.argtypes = [ctypes.c_char_p]
    function.restype = None


@contextmanager
def region(name: str) -> Iterator[None]:
    text = name.encode()
    pmc.pmc_region_begin(text)
    try:
        yield
    finally:
        pmc.pmc_region_end(text)


with region("squares"):
    squares = [i * i for i in range(100_000)]
    for _ in range(3):
        with region("sum"):
            sum(squares)
