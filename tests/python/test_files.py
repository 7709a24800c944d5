"""Saving, loading, and the refusal to count a shard twice."""

import os
import pickle

import lakar
import pytest


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.lk"


def summary_of(keys, **settings):
    summary = lakar.Summary(**settings)
    summary.update(keys)
    return summary


def test_each_class_comes_back_as_itself(make, path):
    sketch = make(["a", "b", "a"])
    sketch.save(path)
    kind = type(sketch)
    for loaded in (lakar.load(path), kind.load(str(path)), kind.from_bytes(path.read_bytes())):
        assert (type(loaded), loaded) == (kind, sketch)


def test_a_structure_can_be_taken_from_a_summary(path):
    summary_of(["a", "b", "a"]).save(path)
    assert lakar.CountMin.load(path).estimate("a") == lakar.HyperLogLog.load(path).distinct() == 2
    for kind in (lakar.Bloom, lakar.Timeline):
        with pytest.raises(lakar.UnanswerableError, match=r"a\.lk"):
            kind.load(path)


def test_a_lone_structure_merges_with_a_summary_of_that_part():
    lone = lakar.CountMin()
    lone.add("a")
    summary = summary_of(["a"], parts="cms")
    assert (lone + summary).estimate("a") == (summary + lone).estimate("a") == 2


def test_damage_is_an_error_that_names_the_file(path):
    data = summary_of(["a"]).to_bytes()
    flipped = data[:30] + bytes([data[30] ^ 1]) + data[31:]
    for damaged in (b"", b"GET /home\n", data[:-1], flipped):
        path.write_bytes(damaged)
        with pytest.raises(lakar.FormatError, match=r"a\.lk"):
            lakar.load(path)


def test_the_memory_limit():
    data = lakar.Bloom(10**7).to_bytes()
    with pytest.raises(lakar.FormatError, match="memory_limit"):
        lakar.from_bytes(data, memory_limit=10**6)


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failed_save_leaves_the_old_file_and_no_litter(path, monkeypatch, step):
    def fail(*_):
        raise OSError("disk full")

    summary_of(["old"]).save(path)
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(OSError, match="disk full"):
        summary_of(["new"]).save(path)
    assert lakar.load(path).top() == [("old", 1)]
    assert list(path.parent.iterdir()) == [path]


def test_a_save_flushes_the_file_and_then_its_folder(path, monkeypatch):
    flushed = []
    monkeypatch.setattr(
        os, "fsync", lambda fd: flushed.append((os.fstat(fd).st_ino, path.exists()))
    )
    summary_of(["a"]).save(path)
    assert flushed == [(path.stat().st_ino, False), (path.parent.stat().st_ino, True)]


def test_a_save_keeps_permissions_and_links_and_spares_what_is_no_file(path):
    path.touch(0o600)
    link, pipe = path.with_name("latest.lk"), path.with_name("pipe")
    link.symlink_to(path)
    summary_of(["a"]).save(link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    assert lakar.load(path).total == 1
    os.mkfifo(pipe)
    with pytest.raises(ValueError, match="regular file"):
        summary_of(["a"]).save(pipe)


@pytest.mark.parametrize("kind", [lakar.Summary, lakar.CountMin, lakar.TopKeys])
def test_a_shard_loaded_twice_is_refused_unless_forced(path, kind):
    summary_of(["a"]).save(path)
    total = kind.from_bytes(summary_of(["a"]).to_bytes()) + kind.load(path)
    total = pickle.loads(pickle.dumps(total))
    with pytest.raises(lakar.DuplicateShardError, match="force=True"):
        total += kind.load(path)
    assert total.estimate("a") == 2
    total.merge(kind.load(path), force=True)
    assert total.estimate("a") == 3


def test_objects_that_share_rows_do_not_merge():
    summary = summary_of(["a"])
    earlier = summary.copy()
    summary.add("b")
    for other in (summary, earlier, pickle.loads(pickle.dumps(summary))):
        with pytest.raises(lakar.DuplicateShardError):
            summary + other
    sets = summary.only("hll")
    assert sets | sets == sets


def test_named_shards_and_subjects():
    monday = summary_of(["a"], shard="monday", key_name="url")
    with pytest.raises(lakar.DuplicateShardError, match="monday"):
        monday + summary_of(["b"], shard="monday")
    with pytest.raises(lakar.MergeError, match=r"url.*ip"):
        monday + summary_of(["b"], key_name="ip")
    week = monday + summary_of(["b", None], shard="tuesday")
    assert week.shards == ["monday", "tuesday"]
    week.collapse_shards("week")
    assert (week.shards, week.skipped, week.info()["records"]) == (["week"], 1, 2)


def test_subtracting_a_shard():
    a, b = summary_of(["a", "b"]), summary_of(["b"])
    with pytest.raises(lakar.RemoveError, match="only"):
        (a + b) - b
    rest = (a + b).only("cms") - b
    assert rest == a.only("cms")
    with pytest.raises(lakar.RemoveError):
        rest.subtract(b)


def test_a_lone_structure_brings_its_shards_to_a_summary():
    summary = summary_of(["a"], parts="cms", shard="monday")
    lone = lakar.CountMin.from_bytes(summary.to_bytes())
    for twin in (lone, lone.copy(), pickle.loads(pickle.dumps(lone))):
        for a, b in [(twin, summary), (summary, twin), (twin, lone)]:
            with pytest.raises(lakar.DuplicateShardError, match="monday"):
                a + b
    assert (lakar.Summary("cms") + lone).shards == ["monday"]
    assert lakar.Summary.from_bytes(lone.to_bytes()).shards == []


def test_a_lone_structure_gives_the_verdict_of_a_summary():
    def load(kind, **settings):
        return kind.from_bytes(summary_of(["a"], **settings).to_bytes())

    a, b = (load(lakar.CountMin, shard=name) for name in "ab")
    assert ((a + b) - b + b).total == 2
    with pytest.raises(lakar.RemoveError, match="did not go in"):
        a - b
    sets = load(lakar.HyperLogLog, key_name="url")
    assert sets | sets == sets
    with pytest.raises(lakar.MergeError, match=r"url.*ip"):
        sets | load(lakar.HyperLogLog, key_name="ip")


def test_a_structure_that_refuses_a_merge_gains_no_shard():
    def load(**settings):
        return lakar.CountMin.from_bytes(summary_of(["a"], **settings).to_bytes())

    total = load(shard="monday")
    with pytest.raises(lakar.MergeError, match="width"):
        total.merge(load(shard="tuesday", width=10))
    total.merge(load(shard="tuesday"))
    assert total.estimate("a") == 2


def test_rows_added_to_a_loaded_structure_are_a_shard_of_their_own():
    summary = summary_of(["a", "b"], parts="cms") + summary_of(["b"], parts="cms")
    lone = lakar.CountMin.from_bytes(summary.to_bytes())
    lone.add("c", 0)
    with pytest.raises(lakar.RemoveError, match="did not go in"):
        summary - lone
