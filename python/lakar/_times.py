"""Times and durations in the forms that the extension does not read itself."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

from lakar._errors import RangeWarning

if TYPE_CHECKING:
    from lakar._core import Summary

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_TERM = re.compile(r"(\d+(?:\.\d+)?)([smhdw])")


def seconds(time: Any) -> float:
    """Seconds since 1970. A time without a zone is in UTC, as it is for the command."""
    if isinstance(time, str):
        time = datetime.fromisoformat(re.sub("Z$", "+00:00", time))
    elif type(time).__name__ == "datetime64":
        time = time.astype("datetime64[s]").item()
    if isinstance(time, datetime):
        return (time if time.tzinfo else time.replace(tzinfo=timezone.utc)).timestamp()
    if isinstance(time, date):
        return seconds(datetime(time.year, time.month, time.day))
    if isinstance(time, Real | Decimal) and type(time).__name__ not in ("bool", "timedelta64"):
        return float(time)
    raise TypeError(f"a time must be a datetime, ISO 8601 text or seconds since 1970, not {time!r}")


def has_fraction(time: Any) -> bool:
    """Whether the time lies between two whole seconds."""
    if type(time).__name__ == "datetime64":
        return bool(time != time.astype("datetime64[s]"))
    return seconds(time) % 1 != 0


def duration(length: timedelta | str | float) -> float:
    """Seconds, from a timedelta, a number, or text such as "90s" or "1h30m"."""
    if isinstance(length, timedelta):
        total = length.total_seconds()
    elif type(length).__name__ == "timedelta64":
        total = float(length / sys.modules["numpy"].timedelta64(1, "s"))
    elif not isinstance(length, str):
        total = float(length)
    elif _TERM.sub("", length):
        raise ValueError(f"{length!r} is not a duration such as 30s, 5m, 1h, 1d or 1w")
    else:
        total = sum(float(count) * _UNIT_SECONDS[unit] for count, unit in _TERM.findall(length))
    if not 0 < total <= timedelta.max.days * _UNIT_SECONDS["d"]:
        raise ValueError(f"a duration must be above zero and finite, not {length!r}")
    return total


def warn_widened(since: datetime | None, until: datetime | None) -> None:
    edges = [f"{name} {time}" for name, time in (("since", since), ("until", until)) if time]
    message = f"the range cuts through a bucket; answered {' '.join(edges)}"
    warnings.warn(message, RangeWarning, stacklevel=2)


def buckets(
    bucket_at: Callable[[int], "Summary"], starts: list[int]
) -> Iterator[tuple[datetime, "Summary"]]:
    for start in starts:
        yield _nearest_datetime(start), bucket_at(start)


def _nearest_datetime(time: int) -> datetime:
    try:
        return datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(seconds=time)
    except OverflowError:
        return (datetime.min if time < 0 else datetime.max).replace(tzinfo=timezone.utc)
