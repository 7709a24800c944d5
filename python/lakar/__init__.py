"""Streaming sketches with honest error bounds.

>>> import lakar
>>> summary = lakar.Summary()
>>> summary.update(["/home", "/about", "/home"])
>>> summary.top(1), summary.estimate("/about"), summary.distinct()
([('/home', 2)], 1, 2)
"""

from typing import Any

from lakar import _files
from lakar._book import Measure
from lakar._core import (
    Bloom,
    Book,
    CountMin,
    Cuckoo,
    HyperLogLog,
    Sketch,
    Summary,
    Timeline,
    TopKeys,
    from_bytes,
)
from lakar._core import __version__ as __version__
from lakar._errors import (
    DuplicateShardError,
    Error,
    FormatError,
    FullError,
    MergeError,
    RangeWarning,
    RemoveError,
    UnanswerableError,
)
from lakar._results import Changes, Count, DecimalCount, Overlap, Ranking, Share

__all__ = [
    "Bloom",
    "Book",
    "Changes",
    "Count",
    "CountMin",
    "Cuckoo",
    "DecimalCount",
    "DuplicateShardError",
    "Error",
    "FormatError",
    "FullError",
    "HyperLogLog",
    "Measure",
    "MergeError",
    "Overlap",
    "RangeWarning",
    "Ranking",
    "RemoveError",
    "Share",
    "Sketch",
    "Summary",
    "Timeline",
    "TopKeys",
    "UnanswerableError",
    "from_bytes",
    "load",
]


def load(path: _files.Path, memory_limit: int | None = None) -> Any:
    """Read any .lk file: a Book if it has several measures, else a Summary, a Timeline, or the
    class of a structure that was saved alone.

    A file that would take more than `memory_limit` bytes (2 GiB plus 64 times its size) is refused.
    """
    return _files.load_as(Sketch, path, memory_limit)
