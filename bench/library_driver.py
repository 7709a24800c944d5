"""Calls the contenders of library/contender.h through library/driver.c."""

from __future__ import annotations

import ctypes
import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_double, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.uint32]


class Style(IntEnum):
    """What the driver turns an id into."""

    URLS = 0
    ADDRESSES = 1
    DIGITS = 2
    INTEGERS = 3


class Sizing(ctypes.Structure):
    _fields_ = (
        ("size", c_uint64),
        ("depth", c_uint64),
        ("fp_rate", c_double),
        ("text", ctypes.c_bool),
    )


class Contender(ctypes.Structure):
    _fields_ = (
        ("structure", c_char_p),
        ("name", c_char_p),
        ("create", CFUNCTYPE(c_void_p, POINTER(Sizing))),
        ("destroy", CFUNCTYPE(None, c_void_p)),
        ("add", c_void_p),
        ("query", c_void_p),
        ("distinct", CFUNCTYPE(c_double, c_void_p)),
        ("merge", c_void_p),
    )


def address(array: NDArray[Any]) -> c_void_p:
    return c_void_p(array.ctypes.data)


@dataclass
class Sketch:
    """One structure of one library. Methods return the seconds that they took."""

    driver: ctypes.CDLL
    contender: Contender
    state: c_void_p
    style: Style
    seconds_to_create: float

    def _feed(self, ids: Ids, answers: c_void_p | None, answer_size: int) -> float:
        who = (byref(self.contender), self.state)
        keys = (int(self.style), address(ids), c_size_t(len(ids)))
        return float(self.driver.time_keys(*who, *keys, answers, c_size_t(answer_size)))

    def add(self, ids: Ids) -> float:
        return self._feed(ids, None, 0)

    def query(self, ids: Ids, answers: NDArray[Any]) -> float:
        return self._feed(ids, address(answers), answers.itemsize)

    def merge(self, other: Sketch, repeats: int) -> float:
        who = byref(self.contender)
        return float(self.driver.time_merges(who, self.state, other.state, c_size_t(repeats)))

    def distinct(self) -> float:
        return float(self.contender.distinct(self.state))


class Driver:
    def __init__(self, lakar: Path, peers: Sequence[Path]) -> None:
        libraries = [ctypes.CDLL(str(path)) for path in (lakar, *peers)]
        self._driver = libraries[0]
        for name in ("time_keys", "time_merges", "time_copies"):
            getattr(self._driver, name).restype = c_double
        self._contenders: dict[tuple[str, str], Contender] = {}
        for library in libraries:
            library.contenders.restype = POINTER(Contender)
            for entry in itertools.takewhile(lambda entry: entry.structure, library.contenders()):
                self._contenders[entry.structure.decode(), entry.name.decode()] = entry

    def names(self, structure: str) -> list[str]:
        """The libraries that have a structure, lakar first."""
        return [name for kind, name in self._contenders if kind == structure]

    @contextmanager
    def sketch(self, structure: str, name: str, sizing: Sizing, style: Style) -> Iterator[Sketch]:
        contender = self._contenders[structure, name]
        sizing.text = style != Style.INTEGERS
        start = time.perf_counter()
        state = c_void_p(contender.create(sizing) if contender.create else None)
        try:
            yield Sketch(self._driver, contender, state, style, time.perf_counter() - start)
        finally:
            if state:
                contender.destroy(state)

    def copy(self, into: NDArray[np.uint8], source: NDArray[np.uint8], repeats: int) -> float:
        """Seconds for that many calls of memcpy."""
        sizes = (c_size_t(len(source)), c_size_t(repeats))
        return float(self._driver.time_copies(address(into), address(source), *sizes))
