"""What lakar raises, beyond TypeError, ValueError and OverflowError for bad arguments."""


class Error(Exception):
    """The base of lakar's own exceptions."""


class MergeError(Error, ValueError):
    """Two sketches differ in a parameter, or counted different things."""


class DuplicateShardError(MergeError):
    """A merge would count the same rows twice."""


class RemoveError(Error, ValueError):
    """What is to be taken out did not go in, or the structure cannot forget it."""


class FullError(Error):
    """A cuckoo filter or an exact table has no more room."""


class FormatError(Error, ValueError):
    """Not a .lk file, or one that is damaged, too new or too large."""


class UnanswerableError(Error, LookupError):
    """The structure or the measure that this question needs is not there."""


class RangeWarning(UserWarning):
    """A range of time cut through a bucket, and a wider one was answered."""


# Tracebacks should give the names that users can write.
for _class in (Error, *Error.__subclasses__(), DuplicateShardError, RangeWarning):
    _class.__module__ = "lakar"


def note_row(error: BaseException, row: int) -> None:
    """Record on an exception how far its batch had come."""
    vars(error)["row"] = row
    if row:
        add_note(error, f"lakar stopped at row {row}: the rows before it were applied")


def add_note(error: BaseException, note: str) -> None:
    """BaseException.add_note(), which Python 3.10 lacks."""
    vars(error).setdefault("__notes__", []).append(note)
