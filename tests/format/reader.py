"""Reads a .lk file and answers from it, as docs/format.md and its pages say.

It shares no code with lakar, so that the tests show those pages to be enough. It checks the
container, but trusts the structures inside.
"""

import math
import re
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import xxhash

MAGIC = bytes.fromhex("894c4b520d0a1a0a")
MAX = 2**64 - 1
GAMMA = 0x9E3779B97F4A7C15
PARTS = ["cms", "hll", "top", "bloom", "cuckoo", "exact"]
SUMMING = ["cms", "top", "exact"]


def mix(x: int) -> int:
    x &= MAX
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MAX
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MAX
    return x ^ x >> 31


def h1(key: bytes, seed: int) -> int:
    if re.fullmatch(rb"0|[1-9][0-9]{0,19}", key) and int(key) <= MAX:
        return mix(int(key) + mix(seed + GAMMA))
    return xxhash.xxh3_64_intdigest(key, seed)


@dataclass
class Cursor:
    data: bytes
    at: int = 0

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise ValueError("a field runs past the end")
        return self.data[self.at - size : self.at]

    def uint(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def f64(self) -> float:
        return float(struct.unpack("<d", self.take(8))[0])

    def varint(self) -> int:
        value = shift = 0
        while (byte := self.uint(1)) >= 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        return value | byte << shift

    def text(self) -> str:
        return self.take(self.varint()).decode(errors="surrogateescape")

    def gaps(self) -> Iterator[int]:
        """A count, then for each position how many were skipped before it."""
        position = -1
        for _ in range(self.varint()):
            position += self.varint() + 1
            yield position


class CountMin:
    def __init__(self, cursor: Cursor, seed: int) -> None:
        self.seed = seed
        self.width, depth, self.bits = cursor.varint(), cursor.uint(1), cursor.uint(1)
        self.total = cursor.varint()
        self.rows = [self.row(cursor) if self.total else [0] * self.width for _ in range(depth)]

    def row(self, cursor: Cursor) -> list[int]:
        size = cursor.uint(1)
        cells = [cursor.uint(size) for _ in range(self.width)]
        for column in cursor.gaps():
            cells[column] += cursor.varint() * 256**size
        return cells

    def bounds(self, key: bytes) -> tuple[int, int]:
        hashed = h1(key, self.seed)
        least = min(
            cells[(hashed * (mix(self.seed + (row + 2) * GAMMA) | 1) & MAX) * self.width >> 64]
            for row, cells in enumerate(self.rows)
        )
        return 0, self.total if least == 2**self.bits - 1 else least


class HyperLogLog:
    def __init__(self, cursor: Cursor) -> None:
        self.precision = cursor.uint(1)
        self.hashes: list[int] = []
        self.registers: list[int] = []
        if cursor.uint(1) == 0:
            self.hashes = [cursor.uint(8) for _ in range(cursor.varint())]
            return
        base = cursor.uint(1)
        for byte in cursor.take(2**self.precision // 2):
            for rise in (byte & 15, byte >> 4):
                self.registers.append(base + rise + (cursor.uint(1) if rise == 15 else 0))

    def count(self) -> float:
        if not self.registers:
            return len(self.hashes)
        m, q, held = len(self.registers), 64 - self.precision, Counter(self.registers)
        x, y = held[0] / m, 1 - held[q + 1] / m
        sigma = x + sum(x ** (2.0**k) * 2.0 ** (k - 1) for k in range(1, 64))
        tau = (1 - y - sum((1 - y ** (2.0**-k)) ** 2 * 2.0**-k for k in range(1, 64))) / 3
        z = m * sigma + sum(held[k] * 2.0**-k for k in range(1, q + 1)) + m * tau * 2.0**-q
        estimate = m * (m - (1.08 - 0.58 * x ** (1 / 3))) / (2 * math.log(2) * z)
        return float(min(max(estimate, m / 8 + 1, m - held[0]), 2.0**64))


def read_entries(cursor: Cursor) -> dict[bytes, tuple[int, int]]:
    """Each key's count and its extra number."""
    keys, _text = cursor.varint(), cursor.varint()
    entries, count = {}, 0
    for index in range(keys):
        count = count - cursor.varint() if index else cursor.varint()
        extra = cursor.varint()
        entries[cursor.take(cursor.varint())] = (count, extra)
    return entries


class Top:
    def __init__(self, cursor: Cursor) -> None:
        *self.shape, self.total, self.ceiling = (cursor.varint() for _ in range(5))
        self.entries = read_entries(cursor)

    def bounds(self, key: bytes) -> tuple[int, int]:
        count, extra = self.entries.get(key, (self.ceiling, self.ceiling))
        return count - extra, count


class Exact:
    def __init__(self, cursor: Cursor) -> None:
        self.entries = read_entries(cursor)
        self.total = sum(count for count, _ in self.entries.values())

    def bounds(self, key: bytes) -> tuple[int, int]:
        count, _ = self.entries.get(key, (0, 0))
        return count, count


class Bloom:
    SALTS = (
        *(0x47B6137B, 0x44974D91, 0x8824AD5B, 0xA2B7289D),
        *(0x705495C7, 0x2DF1424B, 0x9EFC4947, 0x5C6BFB31),
    )

    def __init__(self, cursor: Cursor, seed: int) -> None:
        self.seed, self.capacity, self.rate = seed, cursor.varint(), cursor.f64()
        self.blocks, self.k = cursor.varint(), cursor.uint(1)
        if cursor.uint(1) & 2:
            self.bits = set(cursor.gaps())
        else:
            table = cursor.take(32 * self.blocks)
            self.bits = {p for p in range(256 * self.blocks) if table[p // 8] >> p % 8 & 1}

    def positions(self, key: bytes) -> Iterator[int]:
        hashed = h1(key, self.seed)
        for _ in range(self.k):
            block = hashed * self.blocks >> 64
            for lane, salt in enumerate(self.SALTS):
                yield 256 * block + 32 * lane + (hashed * salt % 2**32 >> 27)
            hashed = mix(hashed + GAMMA)

    def may_contain(self, key: bytes) -> bool:
        return self.bits.issuperset(self.positions(key))


class Cuckoo:
    def __init__(self, cursor: Cursor, seed: int) -> None:
        self.seed, self.capacity, self.rate = seed, cursor.varint(), cursor.f64()
        self.buckets, self.f, self.w = cursor.varint(), cursor.uint(1), cursor.uint(1)
        count = cursor.varint()
        slots = list(self.short_form(cursor, count) if count < self.buckets else self.table(cursor))
        slots += [(cursor.varint(), cursor.uint(self.w)) for _ in range(cursor.uint(1))]
        self.entries = {(bucket, slot % 2**self.f) for bucket, slot in slots if slot}

    def short_form(self, cursor: Cursor, count: int) -> Iterator[tuple[int, int]]:
        bucket = 0
        for _ in range(count):
            bucket += cursor.varint()
            yield bucket, cursor.uint(self.w)

    def table(self, cursor: Cursor) -> Iterator[tuple[int, int]]:
        for bucket in range(self.buckets):
            for low in [cursor.uint(2) for _ in range(4)]:
                yield bucket, low | cursor.uint(self.w - 2) << 16

    def may_contain(self, key: bytes) -> bool:
        hashed = h1(key, self.seed)
        fingerprint = hashed % 2**self.f + (hashed % 2 ** min(self.f, 16) == 0)
        first = hashed * self.buckets >> 64
        x = fingerprint * GAMMA & MAX
        x = (x ^ x >> 32) * GAMMA & MAX
        second = ((x * self.buckets >> 64) - first) % self.buckets
        return (first, fingerprint) in self.entries or (second, fingerprint) in self.entries


@dataclass
class Sign:
    """The parts that sum the weights of one sign."""

    cms: CountMin | None = None
    top: Top | None = None
    exact: Exact | None = None

    def parts(self) -> list[CountMin | Top | Exact]:
        return [part for part in (self.cms, self.top, self.exact) if part]

    def total(self) -> int:
        return max((part.total for part in self.parts()), default=0)

    def keys(self) -> set[bytes]:
        table = self.exact or self.top
        return set(table.entries) if table else set()

    def bounds(self, key: bytes) -> tuple[int, float]:
        pairs = [part.bounds(key) for part in self.parts()] or [(0, 0)]
        lower, upper = max(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
        return min(lower, MAX - 1), math.inf if upper == MAX else upper


class Summary:
    def __init__(self, cursor: Cursor, seed: int) -> None:
        bits, flags, self.scale = cursor.take(3)
        self.decimals = [cursor.varint() for _ in range(self.scale)]
        self.positive, self.negative = Sign(), Sign()
        self.hll: HyperLogLog | None = None
        self.filters: list[Bloom | Cuckoo] = []
        self.digested: dict[str, bytes] = {}
        for name in (name for index, name in enumerate(PARTS) if bits >> index & 1):
            start = cursor.at
            self.read_part(name, self.positive, cursor, seed)
            if flags & 1 and name in SUMMING:
                self.read_part(name, self.negative, cursor, seed)
            scale = self.scale if name in SUMMING else 0
            self.digested[name] = bytes([scale]) + cursor.data[start : cursor.at]

    def read_part(self, name: str, sign: Sign, cursor: Cursor, seed: int) -> None:
        if name == "cms":
            sign.cms = CountMin(cursor, seed)
        elif name == "top":
            sign.top = Top(cursor)
        elif name == "exact":
            sign.exact = Exact(cursor)
        elif name == "hll":
            self.hll = HyperLogLog(cursor)
        else:
            self.filters.append((Bloom if name == "bloom" else Cuckoo)(cursor, seed))

    def total(self) -> Fraction:
        return Fraction(self.positive.total() - self.negative.total(), 10**self.scale)

    def keys(self) -> set[bytes]:
        return self.positive.keys() | self.negative.keys()

    def passes_filters(self, key: bytes) -> bool:
        return all(part.may_contain(key) for part in self.filters)

    def bounds(self, key: bytes) -> tuple[Fraction | float, Fraction | float]:
        if not self.passes_filters(key):
            return 0, 0
        positive, negative = self.positive.bounds(key), self.negative.bounds(key)
        unit = Fraction(1, 10**self.scale)
        return (positive[0] - negative[1]) * unit, (positive[1] - negative[0]) * unit

    def heaviest(self) -> list[bytes]:
        return sorted(self.keys(), key=lambda key: (-self.bounds(key)[1], key))

    def seen(self, key: bytes) -> bool:
        return key in self.keys() if self.positive.exact else self.passes_filters(key)

    def distinct(self) -> float:
        return self.hll.count() if self.hll and not self.positive.exact else len(self.keys())


@dataclass
class Shard:
    id: int
    fingerprint: int
    records: int
    skipped: int
    rounded: int
    name: str


@dataclass
class File:
    seed: int
    subject: list[str]
    shards: list[Shard]
    summary: Summary | None = None
    buckets: dict[int, Summary] = field(default_factory=dict)  # by the time they start
    digested: dict[str, bytes] = field(default_factory=dict)

    def digest(self, part: str) -> str:
        return xxhash.xxh3_64_hexdigest(self.seed.to_bytes(8, "little") + self.digested[part])


def read_timeline(cursor: Cursor, file: File) -> None:
    copied = cursor.at

    def body() -> Summary:
        nonlocal copied
        fields = cursor.data[copied : cursor.at]
        summary = Summary(cursor, file.seed)
        copied = cursor.at
        for name, digested in summary.digested.items():
            file.digested[name] = file.digested.get(name, b"") + fields + digested
        return summary

    period, _pattern, number = cursor.varint(), body(), 0
    for index in range(cursor.varint()):
        number = number + cursor.varint() + 1 if index else struct.unpack("<q", cursor.take(8))[0]
        file.buckets[number * period] = body()
    for name in file.digested:
        file.digested[name] += cursor.data[copied : cursor.at]


def read(data: bytes) -> File:
    trailer = struct.pack("<QQ", len(data), xxhash.xxh3_64_intdigest(data[:-8]))
    if not data.startswith(MAGIC + b"\x01") or not data.endswith(trailer):
        raise ValueError("not a whole .lk file of version 1")
    cursor = Cursor(data[: -len(trailer)], len(MAGIC) + 1)
    kind, seed = cursor.uint(1), cursor.uint(8)
    subject = [cursor.text() for _ in range(3 * cursor.uint(1))]
    shards = []
    for _ in range(cursor.varint()):
        identity = cursor.uint(8), cursor.uint(8)
        counts = cursor.varint(), cursor.varint(), cursor.varint()
        shards.append(Shard(*identity, *counts, cursor.text()))
    file = File(seed, subject, shards)
    if kind == 1:
        file.summary = Summary(cursor, seed)
        file.digested = file.summary.digested
    else:
        read_timeline(cursor, file)
    if cursor.at != len(cursor.data):
        raise ValueError("the body ends before the length begins")
    return file
