"""Jobs on real executor processes give what one local pass gives."""

import os
import random
from decimal import Decimal

import lakar
import lakar.spark
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from lakar.spark import bloom_of, filter_seen, summarize
from pyspark.sql import functions

ROWS = 60_000


@pytest.fixture(scope="module")
def table():
    rng = random.Random(1)
    rows = range(ROWS)
    return pa.table(
        {
            "url": [f"/{int(1e7 ** rng.random())}" if row % 100 else None for row in rows],
            "user": [2**60 + rng.randrange(1000) if row % 50 else None for row in rows],
            "price": [Decimal(rng.randrange(-500, 5000)).scaleb(-2) for _ in rows],
            "time": pa.array([rng.randrange(10_000) for _ in rows], pa.timestamp("s", "UTC")),
            "site": [rng.choice(["a", "A", None]) for _ in rows],
            "paid": [rng.random() < 0.5 for _ in rows],
        }
    )


@pytest.fixture(scope="module")
def events(spark, table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("events")
    for part in range(5):
        pq.write_table(table.slice(part * ROWS // 5, ROWS // 5), folder / f"{part}.parquet")
    spark.conf.set("spark.sql.files.minPartitionNum", 5)
    return spark.read.parquet(str(folder))


def assert_same_sums_and_sets(cluster, local):
    assert cluster.skipped == local.skipped
    for part in ("cms", "hll"):
        assert cluster.digests[part] == local.digests[part]


def test_a_tree_of_merges_with_a_retried_task_equals_one_pass(events, table, tmp_path, monkeypatch):
    def fail_once_midway(batches):
        from pyspark import TaskContext

        task = TaskContext.get()
        (tmp_path / f"{task.partitionId()}-{task.attemptNumber()}").write_text(str(os.getpid()))
        for number, batch in enumerate(batches):
            if (task.partitionId(), task.attemptNumber(), number) == (1, 0, 10):
                raise OSError("this task fails once")
            yield batch

    monkeypatch.setattr(lakar.spark, "_FAN_IN", 2)
    summary = summarize(events.mapInArrow(fail_once_midway, events.schema), "url", shard="day")
    attempts = {path.name: int(path.read_text()) for path in tmp_path.iterdir()}
    assert sorted(attempts) == ["0-0", "1-0", "1-1", "2-0", "3-0", "4-0"]
    assert os.getpid() not in attempts.values()

    local = lakar.Summary()
    local.update(table["url"])
    assert_same_sums_and_sets(summary, local)
    summary.save(tmp_path / "day.lk")
    saved = lakar.load(tmp_path / "day.lk")
    assert (saved.top(5), saved.shards) == (local.top(5), ["day"])


def test_weights_times_and_groups(events, table):
    timelines = summarize(
        events, "user", weight="price", time="time", every="30m", group=["site", "paid"], seed=7
    )
    assert set(timelines) == {(site, paid) for site in ("a", "A", None) for paid in (True, False)}
    for (site, paid), timeline in timelines.items():
        here = pc.field("site") == site if site else pc.field("site").is_null()
        rows = table.filter(here & (pc.field("paid") == paid))
        local = lakar.Timeline("30m", seed=7)
        local.update(rows["user"], rows["time"], rows["price"])
        assert_same_sums_and_sets(timeline, local)


def test_expressions_and_a_single_group(events, table):
    summaries = summarize(events.coalesce(1), functions.length("url"), group="paid", parts="exact")
    assert set(summaries) == {True, False}
    assert sum(summaries.values()).total == ROWS - table["url"].null_count


def test_no_rows(events):
    assert summarize(events.limit(0), "url") == lakar.Summary()


def test_filtering_by_a_broadcast_bloom_filter(events, table):
    seen = bloom_of(events.where("user % 10 = 0"), "user", capacity=1000, fp_rate=1e-6)
    wanted = sum(user is not None and user % 10 == 0 for user in table["user"].to_pylist())
    assert filter_seen(events, "user", seen).count() == wanted
    assert filter_seen(events, "user", seen, invert=True).count() == ROWS - wanted


def test_a_filter_past_its_capacity_says_so(events):
    with pytest.warns(UserWarning, match="capacity"):
        bloom_of(events.coalesce(1), "user", capacity=10)


def test_mistakes_fail_on_the_driver(events):
    with pytest.raises(TypeError, match="price is decimal"):
        summarize(events, "price")
    with pytest.raises(TypeError, match="time="):
        summarize(events, "url", every="1h")
    with pytest.raises(ValueError, match="precision"):
        summarize(events, "url", precision=99)
    with pytest.raises(lakar.UnanswerableError):
        filter_seen(events, "url", lakar.Summary())
