"""Sketches to and from paths."""

import os
import stat
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from lakar._errors import Error

if TYPE_CHECKING:
    from lakar._core import Sketch

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Kind = TypeVar("Kind", bound="Sketch")


def load_as(kind: type[Kind], path: Path, memory_limit: int | None) -> Kind:
    with open(os.fspath(path), "rb") as file:
        data = file.read()
    try:
        return kind.from_bytes(data, memory_limit)
    except Error as error:
        raise type(error)(f"{os.fsdecode(path)}: {error}") from None


def save(sketch: "Sketch", path: Path) -> None:
    """Write beside the target, flush to disk, and only then take its name."""
    target = os.path.realpath(os.fsdecode(path))
    permissions = _permissions_of(target)
    data = sketch.to_bytes()
    directory = os.open(os.path.dirname(target), os.O_RDONLY)
    draft = os.path.join(os.path.dirname(target), f".lakar-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if permissions is not None:
                os.fchmod(file.fileno(), permissions)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
        os.fsync(directory)
    finally:
        os.close(directory)
        with suppress(FileNotFoundError):
            os.unlink(draft)


def _permissions_of(target: str) -> int | None:
    """Those of the file to be replaced, which may hold keys that not everyone should read."""
    try:
        mode = os.stat(target).st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise ValueError(f"{target} is not a regular file; to_bytes() gives a file's contents")
    return stat.S_IMODE(mode)
