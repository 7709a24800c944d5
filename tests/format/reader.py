"""Reads a .lk file and answers from it, as docs/format.md and its pages say.

It shares no code with lakar, so that the tests show those pages to be enough. It raises
ValueError for whatever they tell a reader to refuse.
"""

import math
import re
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import xxhash

MAGIC = bytes.fromhex("894c4b520d0a1a0a")
MAX = 2**64 - 1
GAMMA = 0x9E3779B97F4A7C15
PARTS = ["cms", "hll", "top", "bloom", "cuckoo", "exact"]
SUMMING = ["cms", "top", "exact"]
ALL_TIME = ((-(2**63), 2**63 - 1),)


def demand(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"not a valid .lk file: {what}")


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
        demand(self.at <= len(self.data), "a field runs past the end")
        return self.data[self.at - size : self.at]

    def uint(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def i64(self) -> int:
        return int.from_bytes(self.take(8), "little", signed=True)

    def f64(self) -> float:
        return float(struct.unpack("<d", self.take(8))[0])

    def varint(self) -> int:
        value = shift = 0
        while (byte := self.uint(1)) >= 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        value |= byte << shift
        demand(value <= MAX and (byte or not shift), "a varint is too large or padded")
        return value

    def text(self, size: int | None = None) -> bytes:
        text = self.take(self.varint() if size is None else size)
        demand(0 not in text, "a text holds a zero")
        return text

    def finish(self) -> None:
        demand(self.at == len(self.data), "bytes are left over")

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
        self.parameters = self.width, depth, self.bits
        demand(1 <= depth <= 64 and 1 <= self.width * depth <= 2**56, "Count-Min's size")
        demand(self.bits in (32, 64), "Count-Min's bits")
        self.total = cursor.varint()
        self.rows = [self.row(cursor) if self.total else Counter() for _ in range(depth)]
        self.is_new = not self.total

    def row(self, cursor: Cursor) -> Counter[int]:
        size, limit, most = cursor.uint(1), 2**self.bits - 1, self.width // 4
        cells = Counter({i: cursor.uint(size) for i in range(self.width if size else 0)})
        for column in cursor.gaps():
            high = cursor.varint()
            demand(high and column < self.width, "a patch")
            cells[column] += high * 256**size
        highest, total = max(cells.values(), default=0), min(cells.total(), MAX)
        demand(highest <= limit, "a cell is over its limit")
        fitting = (n for n in (0, 1, 2, 4, 8) if sum(c >= 256**n for c in cells.values()) <= most)
        demand(size == next(fitting), "a row's size")
        demand(total == self.total or (total < self.total and highest == limit), "a row's sum")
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
        self.parameters, form = self.precision, cursor.uint(1)
        demand(4 <= self.precision <= 18 and form <= 1, "HyperLogLog's precision or form")
        (self.read_registers if form else self.read_list)(cursor)
        self.is_new = not (self.hashes or self.registers)

    def read_list(self, cursor: Cursor) -> None:
        self.hashes = [cursor.uint(8) for _ in range(cursor.varint())]
        demand(len(self.hashes) <= 2**self.precision // 8, "too many hashes")
        demand(all(a < b for a, b in pairwise(self.hashes)), "hashes out of order")

    def read_registers(self, cursor: Cursor) -> None:
        base = cursor.uint(1)
        for byte in cursor.take(2**self.precision // 2):
            for rise in (byte & 15, byte >> 4):
                self.registers.append(base + rise + (cursor.uint(1) if rise == 15 else 0))
        demand(min(self.registers) == base, "the registers' base")
        demand(0 < max(self.registers) <= 65 - self.precision, "the highest register")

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
    keys, text = cursor.varint(), cursor.varint()
    entries, count = {}, 0
    for index in range(keys):
        count = count - cursor.varint() if index else cursor.varint()
        extra = cursor.varint()
        entries[cursor.take(cursor.varint())] = (count, extra)
    order = [(-count, key) for key, (count, _) in entries.items()]
    demand(count >= 0 and order == sorted(order), "entries out of order")
    demand((len(entries), sum(map(len, entries))) == (keys, text), "the entries' count or text")
    return entries


class Top:
    def __init__(self, cursor: Cursor) -> None:
        keep, capacity, key_bytes = self.parameters = tuple(cursor.varint() for _ in range(3))
        demand(1 <= keep <= 2**27 and 1 <= capacity <= 2**27, "the top keys' room")
        demand(1 <= key_bytes <= 8 * (2**32 - 1) - 36 * capacity - 8, "the top keys' bytes")
        self.total, self.ceiling = cursor.varint(), cursor.varint()
        self.entries = read_entries(cursor)
        demand(len(self.entries) <= min(keep, capacity), "too many top keys")
        demand(sum(map(len, self.entries)) <= key_bytes, "too much text in the top keys")
        for count, extra in self.entries.values():
            demand(count <= self.total and extra <= min(count, self.ceiling), "a key's bounds")
        certain = min(sum(count - extra for count, extra in self.entries.values()), MAX)
        demand(max(certain, self.ceiling) <= self.total, "the top keys' total is too low")
        demand(self.ceiling or certain == self.total, "the top keys' total is too high")
        self.is_new = not (self.total or self.entries)

    def bounds(self, key: bytes) -> tuple[int, int]:
        count, extra = self.entries.get(key, (self.ceiling, self.ceiling))
        return count - extra, count


class Exact:
    def __init__(self, cursor: Cursor) -> None:
        self.entries = read_entries(cursor)
        self.total = sum(count for count, _ in self.entries.values())
        demand(self.total <= MAX and (0, 0) not in self.entries.values(), "an exact count")
        self.parameters, self.is_new = (), not self.entries

    def bounds(self, key: bytes) -> tuple[int, int]:
        count, _ = self.entries.get(key, (0, 0))
        return count, count


def power(x: float, exponent: int) -> float:
    return math.prod([x] * exponent)


def block_pass(load: float) -> float:
    weight = total = clear = 1.0
    passed = 0.0
    for j in range(1, math.ceil(2 * load + 32)):
        weight *= load / j
        clear *= 31 / 32
        total += weight
        passed += weight * power(1 - clear, 8)
    return passed / total


@cache
def bloom_geometry(capacity: int, rate: float) -> tuple[int, int] | None:
    def need(rate: float, k: int) -> int:
        load = 0.0
        for step in (128 / 2**i for i in range(24)):
            if power(block_pass(load + step), k) <= rate - capacity / 2**64:
                load += step
        return math.ceil((capacity * (65 / 64) + 200) * k / load)

    if rate < 2 * capacity / 2**64:
        return None
    rates = [*(tier for tier in (1e-3, 1e-6) if rate < tier), rate]
    return max(need(tier, k) for k, tier in enumerate(rates, 1)), len(rates)


class Bloom:
    SALTS = (
        *(0x47B6137B, 0x44974D91, 0x8824AD5B, 0xA2B7289D),
        *(0x705495C7, 0x2DF1424B, 0x9EFC4947, 0x5C6BFB31),
    )

    def __init__(self, cursor: Cursor, seed: int) -> None:
        self.seed, self.capacity, self.rate = seed, cursor.varint(), cursor.f64()
        self.blocks, self.k = cursor.varint(), cursor.uint(1)
        self.parameters, self.flags = (self.capacity, self.rate), cursor.uint(1)
        demand(1 <= self.capacity <= 256 * self.blocks and 0 < self.rate < 1, "Bloom's request")
        demand(self.blocks < 2**43 and 1 <= self.k <= 3 and self.flags <= 3, "Bloom's layout")
        if self.flags & 2:
            self.bits = set(cursor.gaps())
        else:
            table = cursor.take(32 * self.blocks)
            self.bits = {p for p in range(256 * self.blocks) if table[p // 8] >> p % 8 & 1}
        demand(max(self.bits, default=0) < 256 * self.blocks, "a bit past the table")
        demand(bool(self.flags & 2) == (len(self.bits) < 8 * self.blocks), "Bloom's form")

    @property
    def is_new(self) -> bool:
        is_empty = not (self.bits or self.flags & 1)
        return is_empty and (self.blocks, self.k) == bloom_geometry(*self.parameters)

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
        self.parameters = self.capacity, self.rate
        demand(1 <= self.capacity <= 4 * self.buckets and 0 < self.rate < 1, "cuckoo's request")
        demand(2 <= self.w <= 8 and 8 <= self.f <= 8 * self.w - 4, "cuckoo's slots")
        demand(4 * self.w * self.buckets < 2**48, "cuckoo's size")
        count = cursor.varint()
        slots = list(self.short_form(cursor, count) if count < self.buckets else self.table(cursor))
        demand(len(slots) == count, "cuckoo's count")
        demand(max(Counter(b for b, _ in slots).values(), default=0) <= 4, "an overfull bucket")
        stash = [(cursor.varint(), cursor.uint(self.w)) for _ in range(cursor.uint(1))]
        demand(len(stash) <= 16, "an overfull stash")
        for bucket, slot in slots + stash:
            demand(bucket < self.buckets and slot % 2 ** min(self.f, 16), "an entry")
        demand(all(self.entry(b, slot)[0] == b for b, slot in stash), "a stashed entry's bucket")
        self.entries = {self.entry(bucket, slot) for bucket, slot in slots + stash}
        demand(len(self.entries) == count + len(stash), "an entry is there twice")

    @property
    def is_new(self) -> bool:
        f = next((f for f in range(8, 61) if 8 / 2**f <= self.rate), 0)
        geometry = -(-5 * self.capacity // 19), f, (f + 11) // 8
        fits = self.buckets <= 2 ** (62 - f)
        return not self.entries and fits and (self.buckets, self.f, self.w) == geometry

    def short_form(self, cursor: Cursor, count: int) -> Iterator[tuple[int, int]]:
        bucket = 0
        for _ in range(count):
            bucket += cursor.varint()
            yield bucket, cursor.uint(self.w)

    def table(self, cursor: Cursor) -> Iterator[tuple[int, int]]:
        for bucket in range(self.buckets):
            lows = [cursor.uint(2) for _ in range(4)]
            slots = [low | cursor.uint(self.w - 2) << 16 for low in lows]
            demand(all(a or not b for a, b in pairwise(slots)), "a used slot after an empty one")
            yield from ((bucket, slot) for slot in slots if slot)

    def entry(self, bucket: int, slot: int) -> tuple[int, int]:
        """The lower of its two buckets, and its fingerprint."""
        fingerprint = slot % 2**self.f
        x = fingerprint * GAMMA & MAX
        x = (x ^ x >> 32) * GAMMA & MAX
        return min(bucket, ((x * self.buckets >> 64) - bucket) % self.buckets), fingerprint

    def may_contain(self, key: bytes) -> bool:
        hashed = h1(key, self.seed)
        fingerprint = hashed % 2**self.f + (hashed % 2 ** min(self.f, 16) == 0)
        return self.entry(hashed * self.buckets >> 64, fingerprint) in self.entries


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
        bits, self.flags, self.scale = cursor.take(3)
        demand(1 <= bits < 2 ** len(PARTS), "the parts")
        demand(self.flags <= 3 and self.scale <= 6, "the flags or the scale")
        self.decimals = [cursor.varint() for _ in range(self.scale)]
        demand(self.decimals[-1:] != [0], "a needless scale")
        self.positive, self.negative = Sign(), Sign()
        self.hll: HyperLogLog | None = None
        self.filters: list[Bloom | Cuckoo] = []
        self.digested: dict[str, bytes] = {}
        for name in (name for index, name in enumerate(PARTS) if bits >> index & 1):
            start = cursor.at
            self.read_part(name, self.positive, cursor, seed)
            if self.flags & 1 and name in SUMMING:
                self.read_part(name, self.negative, cursor, seed)
            scale = self.scale if name in SUMMING else 0
            self.digested[name] = bytes([scale]) + cursor.data[start : cursor.at]
        demand(self.positive.parts() or not (self.scale or self.flags & 1), "nothing sums")
        for sign in (self.positive, self.negative):
            demand(all(part.total == sign.total() for part in sign.parts()), "totals differ")
        demand(self.negative.total() or not self.flags & 1, "needless twins")
        if self.positive.cms and self.negative.cms:
            demand(self.positive.cms.parameters == self.negative.cms.parameters, "a twin's size")

    def parts(self) -> list[CountMin | Top | Exact | HyperLogLog | Bloom | Cuckoo]:
        return [*self.positive.parts(), *([self.hll] if self.hll else []), *self.filters]

    def parameters(self) -> list[object]:
        return [(type(part), part.parameters) for part in self.parts()]

    def is_new(self) -> bool:
        return not (self.flags or self.scale) and all(part.is_new for part in self.parts())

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


class Shard(NamedTuple):
    """One line of the ledger."""

    id: int
    fingerprint: int
    records: int
    skipped: int
    rounded: int
    name: bytes
    spans: tuple[tuple[int, int], ...] = ALL_TIME


@dataclass
class Measure:
    seed: int
    subject: tuple[bytes, ...]  # empty if it has none
    shards: list[Shard] = field(default_factory=list)
    period: int = 0
    summary: Summary | None = None
    buckets: dict[int, Summary] = field(default_factory=dict)  # by the time they start
    digested: dict[str, bytes] = field(default_factory=dict)

    def digest(self, part: str) -> str:
        return xxhash.xxh3_64_hexdigest(self.seed.to_bytes(8, "little") + self.digested[part])


def read_timeline(cursor: Cursor, measure: Measure) -> None:
    copied = cursor.at

    def body() -> Summary:
        nonlocal copied
        fields = cursor.data[copied : cursor.at]
        summary = Summary(cursor, measure.seed)
        copied = cursor.at
        for name, digested in summary.digested.items():
            measure.digested[name] = measure.digested.get(name, b"") + fields + digested
        return summary

    period = measure.period = cursor.varint()
    pattern, number = body(), 0
    demand(1 <= period <= 2**40 and pattern.is_new(), "a timeline's period or pattern")
    for index in range(cursor.varint()):
        number = number + cursor.varint() + 1 if index else cursor.i64()
        demand(-(2**62) // period <= number <= 2**62 // period, "a bucket's time")
        bucket = measure.buckets[number * period] = body()
        demand(bucket.parameters() == pattern.parameters(), "a bucket's parameters")
        demand(not bucket.flags & 2, "keys were removed from a bucket")
    for name in measure.digested:
        measure.digested[name] += cursor.data[copied : cursor.at]


def read_subject(cursor: Cursor) -> tuple[bytes, ...]:
    has_subject = cursor.uint(1)
    demand(has_subject <= 1, "the mark of a subject")
    return tuple(cursor.text() for _ in range(3 * has_subject))


def read_body(cursor: Cursor, kind: int, measure: Measure) -> None:
    demand(kind in (1, 2), "a measure's kind")
    if kind == 1:
        measure.summary = Summary(cursor, measure.seed)
        measure.digested = measure.summary.digested
    else:
        read_timeline(cursor, measure)
    cursor.finish()


def read_figures(cursor: Cursor) -> tuple[int, int, int, int]:
    return cursor.uint(8), cursor.varint(), cursor.varint(), cursor.varint()


def read_name(cursor: Cursor, before: bytes) -> bytes:
    if not (size := cursor.varint()):
        return before
    name = cursor.text(size - 1)
    demand(name != before, "a name is spelled again")
    return name


def read_spans(cursor: Cursor) -> tuple[tuple[int, int], ...]:
    if not (count := cursor.varint()):
        return ALL_TIME
    spans = tuple((cursor.i64(), cursor.i64()) for _ in range(count - 1))
    edges = [edge for span in spans for edge in span]
    demand(all(a < b for a, b in pairwise(edges)) and spans != ALL_TIME, "a line's spans")
    return spans


def read_ledger(cursor: Cursor, measures: list[Measure]) -> None:
    name, previous = b"", -1
    while mark := cursor.uint(1):
        identity, lines = cursor.uint(8), 0
        demand(mark == 1 and identity > previous, "an entry's mark or id")
        previous = identity
        for measure in measures:
            for _ in range(cursor.varint()):
                figures, name = read_figures(cursor), read_name(cursor, name)
                measure.shards.append(Shard(identity, *figures, name, read_spans(cursor)))
                lines += 1
        demand(lines, "an entry has no line")
    cursor.finish()


def read_version_1(cursor: Cursor) -> list[Measure]:
    kind = cursor.uint(1)
    measure = Measure(cursor.uint(8), read_subject(cursor))
    for _ in range(cursor.varint()):
        measure.shards.append(Shard(cursor.uint(8), *read_figures(cursor), cursor.text()))
    read_body(cursor, kind, measure)
    return [measure]


def read_version_2(cursor: Cursor) -> list[Measure]:
    count, seed = cursor.uint(1), cursor.uint(8)
    demand(1 <= count <= 32 and cursor.at + 8 * count <= len(cursor.data), "the measures' count")
    sizes = struct.unpack(f"<{count}Q", cursor.data[-8 * count :])
    ledger = Cursor(cursor.take(max(len(cursor.data) - cursor.at - 8 * count - sum(sizes), 0)))
    measures = []
    for size in sizes:
        section = Cursor(cursor.take(size))
        kind = section.uint(1)
        measures.append(Measure(seed, read_subject(section)))
        read_body(section, kind, measures[-1])
    demand(len({(m.subject, m.period) for m in measures}) == count, "two measures are alike")
    read_ledger(ledger, measures)
    return measures


def read(data: bytes) -> list[Measure]:
    trailer = struct.pack("<QQ", len(data), xxhash.xxh3_64_intdigest(data[:-8]))
    demand(data.startswith(MAGIC) and data.endswith(trailer), "the magic, length or checksum")
    cursor = Cursor(data[: -len(trailer)], len(MAGIC))
    version = cursor.uint(1)
    demand(version in (1, 2), "the version")
    measures = (read_version_1 if version == 1 else read_version_2)(cursor)
    for measure in measures:
        order = [(*shard[:-1], len(shard.spans), shard.spans) for shard in measure.shards]
        demand(order == sorted(order), "shards out of order")
    return measures
