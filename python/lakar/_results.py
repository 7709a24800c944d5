"""Answers: ordinary numbers that also carry their bounds, and show them unless they are exact."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Generic, NamedTuple, TypeVar

Number = TypeVar("Number")


class Bounded(Generic[Number]):
    """Arithmetic and str() see the plain number; repr() adds the bounds."""

    _plain: type[Any]
    _bounds: tuple[Number, Number, Number | None] | None = None

    @property
    def exact(self) -> bool:
        """Whether this is the true figure."""
        return self._bounds is None

    @property
    def lower(self) -> Number:
        """Certain for a count; for distinct keys, the lower end of a 99% interval."""
        return self._bounds[0] if self._bounds else self._number()

    @property
    def upper(self) -> Number:
        """Certain for a count; for distinct keys, the upper end of a 99% interval."""
        return self._bounds[1] if self._bounds else self._number()

    @property
    def likely_lower(self) -> Number:
        """Count-Min's tighter lower bound, wrong for about delta of keys; otherwise `lower`."""
        likely = self._bounds[2] if self._bounds else None
        return self.lower if likely is None else likely

    def _number(self) -> Number:
        number: Number = self._plain(self)
        return number

    def __str__(self) -> str:
        return str(self._number())

    def __repr__(self) -> str:
        if self.exact:
            return str(self)
        likely = f", likely_lower={self.likely_lower}" if self.likely_lower != self.lower else ""
        return f"Estimate({self}, lower={self.lower}{likely}, upper={self.upper})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._number(),), vars(self)


class Count(Bounded[int], int):
    """An int with bounds."""

    _plain = int


class DecimalCount(Bounded[Decimal], Decimal):
    """A Decimal with bounds: a sum of decimal weights, or infinity if a count outgrew 64 bits."""

    _plain = Decimal


class Share(Bounded[float], float):
    """A float with bounds."""

    _plain = float


class UpperBound(Count):
    """A count between zero and this figure. It stores no bounds, and so is quick to make."""

    @property
    def _bounds(self) -> tuple[int, int, None] | None:  # type: ignore[override]
        return (0, int(self), None) if self else None


class Ranking(list[tuple[Any, Any]]):
    """A list of (key, count), the heaviest first. A key is a str, or bytes if it is not UTF-8.

    Unless the list is `complete`, no key left out has a figure above `ceiling`.
    """

    def __init__(self, rows: Iterable[tuple[Any, Any]], complete: bool, ceiling: int | Decimal):
        super().__init__(rows)
        self.complete = complete
        self.ceiling = ceiling


class Changes(NamedTuple):
    """Each figure is the middle of certain bounds on after minus before."""

    rose: Ranking
    fell: Ranking


class Overlap(NamedTuple):
    """Distinct keys in two streams."""

    a: Count
    b: Count
    both: Count
    either: Count
    jaccard: Share
