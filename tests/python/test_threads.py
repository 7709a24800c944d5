"""One object from several threads; long batches beside other threads and signals."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import lakar
import numpy as np
import pytest

# Batches that would never finish in a test's time, and take no memory.
ENDLESS = {
    "array": lambda: np.broadcast_to(np.int64(7), 10**13),
    "objects": lambda: repeat(7, 10**13),
}


class Stop(BaseException):
    pass


def test_batches_single_calls_and_questions_at_once():
    keys = np.arange(100_000) % 5000
    shared = lakar.Summary("cms,hll,exact")

    def work(way):
        for _ in range(3):
            if way == 0:
                shared.update(keys)
            elif way == 1:
                shared.update(keys.tolist())
            elif way == 2:
                for key in keys.tolist():
                    shared.add(key)
            else:
                part = lakar.Summary("cms,hll,exact")
                part.update(keys)
                shared.merge(part)
            snapshot = lakar.from_bytes(shared.to_bytes())
            assert snapshot.only("cms").total == snapshot.only("exact").total

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(work, [0, 0, 1, 2, 3]))
    expected = lakar.Summary("cms,hll,exact")
    expected.update(np.tile(keys, 15))
    assert shared == expected
    assert shared.info()["records"] == 1_500_000


@pytest.mark.parametrize("source", ENDLESS)
def test_a_long_batch_lets_others_at_the_sketch_and_heeds_signals(source):
    sketch = lakar.CountMin()

    def interrupt_once_under_way():
        while not sketch.total:
            pass
        sketch.add("other")
        os.kill(os.getpid(), signal.SIGUSR1)

    def stop(*_):
        raise Stop

    previous = signal.signal(signal.SIGUSR1, stop)
    helper = threading.Thread(target=interrupt_once_under_way)
    helper.start()
    try:
        with pytest.raises(Stop) as stopped:
            sketch.update(ENDLESS[source]())
    finally:
        helper.join()
        signal.signal(signal.SIGUSR1, previous)
    assert (sketch.estimate(7), sketch.estimate("other")) == (stopped.value.row, 1)


def test_the_keys_may_use_the_sketch_and_change_their_list():
    sketch = lakar.CountMin()
    sketch.update(sketch.add("inner") or "outer" for _ in range(2000))
    assert sketch.estimate_many(["inner", "outer"]) == [2000, 2000]

    class Clearing:
        def __index__(self):
            keys.clear()
            return 1

    keys = [Clearing(), *(f"key {i}" for i in range(100))]
    sketch.update(keys)
    assert sketch.estimate("key 99") == 1


def test_a_book_is_seen_only_between_whole_rows():
    rows = {"a": np.arange(100_000) % 5000, "b": np.arange(100_000) % 7}
    rows["time"] = np.arange(100_000) // 1000
    measures = ["a", lakar.Measure("b", every=10)]
    shared = lakar.Book(measures)

    def work(adds):
        for _ in range(4):
            if adds:
                shared.update(rows)
            assert sum(shared.estimate_many(rows["b"][:7], key="b")) <= 800_000
            snapshot = shared.copy()
            assert snapshot.extract("a").total == snapshot.extract("b").range().total

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [True, True, False]))
    assert shared.estimate(0, key="a") == 8 * 20
