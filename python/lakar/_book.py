"""Measures, and their columns in a frame."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import KW_ONLY, dataclass, field, fields
from datetime import timedelta
from itertools import repeat
from typing import Any

from lakar._columns import column, is_column
from lakar._errors import add_note
from lakar._times import duration, seconds


@dataclass(frozen=True, repr=False)
class Measure:
    """What a Book counts: the column `key`, summing the column `weight`, in buckets of `every`.

    `parts` and the sizes are those of a Summary or, with `every`, of a Timeline; they play no part
    in ==. `where` is the --where of a measure that the command saved.
    """

    key: str
    _: KW_ONLY
    weight: str | None = None
    where: str | None = None
    every: timedelta | str | float | None = None
    parts: str | Iterable[str] | None = field(default=None, compare=False)
    epsilon: float | None = field(default=None, compare=False)
    delta: float | None = field(default=None, compare=False)
    width: int | None = field(default=None, compare=False)
    depth: int | None = field(default=None, compare=False)
    counter_bits: int | None = field(default=None, compare=False)
    precision: int | None = field(default=None, compare=False)
    keep: int | None = field(default=None, compare=False)
    capacity: float | None = field(default=None, compare=False)
    fp_rate: float | None = field(default=None, compare=False)
    exact_memory_limit: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.key, str) or not isinstance(self.weight, str | None):
            raise TypeError("a measure's key and weight are the names of columns")
        if self.every is not None:
            object.__setattr__(self, "every", timedelta(seconds=duration(self.every)))
        if not isinstance(self.parts, str | None):
            object.__setattr__(self, "parts", ",".join(self.parts))

    def __repr__(self) -> str:
        every = f"{duration(self.every):.15g}s" if self.every else None
        shown = {"weight": self.weight, "where": self.where, "every": every, "parts": self.parts}
        options = "".join(f", {name}={value!r}" for name, value in shown.items() if value)
        return f"Measure({self.key!r}{options})"


Measure.__module__ = "lakar"

_OPTIONS = [each.name for each in fields(Measure) if each.name not in ("key", "weight", "where")]


def settings_of(measures: Iterable[Measure | str]) -> list[dict[str, Any]]:
    """The arguments of a Summary or a Timeline for each."""
    if isinstance(measures, str | Measure):
        raise TypeError("measures must be a collection, not one; use [...]")
    return [_settings(each if isinstance(each, Measure) else Measure(each)) for each in measures]


def _settings(measure: Measure) -> dict[str, Any]:
    _check_has_no_filter(measure)
    chosen = {name: value for name in _OPTIONS if (value := getattr(measure, name)) is not None}
    return {**chosen, "key_name": _fold(measure.key), "weight_name": _fold(measure.weight or "")}


def measure_from(settings: dict[str, Any]) -> Measure:
    subject = settings["subject"] or {}
    return Measure(
        subject.get("key", ""),
        weight=subject.get("weight") or None,
        where=subject.get("filter") or None,
        **{name: settings[name] for name in _OPTIONS if name in settings},
    )


def note_measure(error: BaseException, measure: Measure) -> None:
    add_note(error, f"in {measure}")


def columns_for(measures: Sequence[Measure], frame: Any, time: Any) -> tuple[Any, ...]:
    """The keys, weights and times of each measure in turn, or None where it has none."""
    columns = _Columns(frame)
    sources: list[Any] = []
    for measure in measures:
        _check_has_no_filter(measure)
        try:
            sources += (
                columns.named(measure.key, "keys"),
                columns.named(measure.weight, "weights") if measure.weight else None,
                columns.times(time) if measure.every else None,
            )
        except Exception as error:
            note_measure(error, measure)
            raise
    return tuple(sources)


class _Columns:
    """The columns of a frame, all of one length, each converted once however many read it."""

    def __init__(self, frame: Any):
        self._frame = frame
        self._names = _names_in(frame)
        self._values: dict[str | None, Any] = {}
        self._converted: dict[tuple[str | None, str], Any] = {}
        self._rows: int | None = None

    def named(self, name: str, role: str) -> Any:
        found = [each for each in self._names if _fold(each) == _fold(name)]
        if not found:
            raise KeyError(f"there is no column {name!r} among {self._names}")
        if len(found) > 1:
            raise ValueError(f"{name!r} could be any of the columns {found}")
        return self._convert(found[0], self._frame[found[0]], role)

    def times(self, time: Any) -> Any:
        if isinstance(time, str):
            return self.named(time, "times")
        if is_column(time):
            return self._convert(None, time, "times")
        if self._rows is None:
            raise TypeError("one time for all rows needs columns of a known length")
        return repeat(seconds(time), self._rows)

    def _convert(self, name: str | None, values: Any, role: str) -> Any:
        if (name, role) not in self._converted:
            if name not in self._values:
                self._values[name] = _replayable(values)
            self._converted[name, role] = _replayable(column(self._values[name], role))
            self._check_length(name, self._values[name])
        return self._converted[name, role]

    def _check_length(self, name: str | None, values: Any) -> None:
        if not isinstance(values, Sized):
            return
        if self._rows not in (None, len(values)):
            label = "time=" if name is None else f"the column {name!r}"
            raise ValueError(f"{label} has {len(values)} rows, and another has {self._rows}")
        self._rows = len(values)


def _names_in(frame: Any) -> list[str]:
    for names in (
        frame if isinstance(frame, Mapping) else None,
        getattr(frame, "column_names", None),  # PyArrow, whose `columns` are the values
        getattr(frame, "columns", None),
        getattr(getattr(frame, "dtype", None), "names", None),
    ):
        if names is not None:
            return [name for name in names if isinstance(name, str)]
    raise TypeError(f"expected a frame or a mapping of columns, not {type(frame).__name__}")


def _replayable(values: Any) -> Any:
    return list(values) if isinstance(values, Iterator) else values


def _fold(name: str) -> str:
    """As the command saves a field's name: only ASCII letters are lowered."""
    return name.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def _check_has_no_filter(measure: Measure) -> None:
    if measure.where:
        raise ValueError(f"only the command can apply the filter of {measure}")
