"""Many questions in one pass: each must get the answer of a file saved for it alone."""

import json
import random
import shlex
from pathlib import Path

import pytest
from streams import access_line, skewed
from timed import HOUR, START, iso

QUESTIONS = [
    "top -f path",
    "top -f ip --sum bytes",
    "count -f status,path -e '200\\t/page/1' -e nothing",
    "distinct -f ip",
    "distinct -f ip --where status=5xx --every 2h",
    "seen -f path --where 'bytes > 900' --with bloom --capacity 20k -e /page/1 -e /nowhere",
    "diff -f path --every 1h -n 3",
]
ASK = [word for question in QUESTIONS for word in ("--ask", question)]


def events(seed, count=8000):
    draw = random.Random(seed)
    for path, ip in zip(skewed(count, 10**5, seed), skewed(count, 9000, -seed), strict=True):
        yield {
            "time": iso(START + draw.randrange(5 * HOUR)),
            "ip": ip[6:],
            "path": path,
            "status": draw.choice([200] * 8 + [404, 503]),
            "bytes": draw.randrange(1000),
        }


def as_table(rows):
    rows = list(rows)
    return [",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]


def as_json(rows):
    """A tenth of the records lack each field."""
    draw = random.Random(0).random
    return [
        json.dumps({name: value for name, value in row.items() if draw() > 0.1}) for row in rows
    ]


def answer(lakar, question, *files):
    result = lakar(*shlex.split(question), "--json", *files, code=None)
    assert result.code < 2 and result.out, result.err
    return result


@pytest.mark.parametrize("spell", [as_table, as_json])
def test_each_question_equals_a_file_saved_for_it_alone(lakar, write, spell):
    logs = [write(f"{seed}.log", spell(events(seed))) for seed in (1, 2, 3)]
    for i, log in enumerate(logs):
        order = ASK if i else [w for question in QUESTIONS[::-1] for w in ("--ask", question)]
        lakar("save", "-o", f"book{i}.lk", *order, log)
    lakar("merge", "-o", "books.lk", "book0.lk", "book1.lk", "book2.lk")
    for question in QUESTIONS:
        for i, log in enumerate(logs):
            lakar("save", "-o", f"alone{i}.lk", "--ask", question, log)
        lakar("merge", "-o", "alone.lk", "alone0.lk", "alone1.lk", "alone2.lk")
        assert answer(lakar, question, "book1.lk") == answer(lakar, question, "alone1.lk")
        assert answer(lakar, question, "books.lk") == answer(lakar, question, "alone.lk")
        assert answer(lakar, question, "book2.lk", "alone0.lk") == answer(
            lakar, question, "alone2.lk", "alone0.lk"
        )


@pytest.mark.parametrize("every", [(), ("--every", "1h")])
@pytest.mark.parametrize("threads", [1, 3])
def test_repeated_fields_are_the_default_summary_of_each(lakar, write, every, threads):
    log = write("a.csv", as_table(events(1, 40_000)))
    lakar("save", "-o", "web.lk", "-j", threads, *every, "-f", "path", "-f", "ip", log)
    sheets = lakar.json("info", "web.lk")
    assert [sheet["key"] for sheet in sheets] == ["path", "ip"]
    for sheet in sheets:
        lakar("save", "-o", "alone.lk", *every, "-f", sheet["key"], log)
        (alone,) = lakar.json("info", "alone.lk")
        assert [sheet[part]["digest"] for part in ("cms", "hll")] == [
            alone[part]["digest"] for part in ("cms", "hll")
        ]
        assert sheet["shard_list"] == alone["shard_list"]
        assert lakar("top", "-f", sheet["key"], "web.lk").rows == lakar("top", "alone.lk").rows


FLAWED = {
    "access": (
        [access_line("/a")] * 30 + [access_line("/cut")[:-5], access_line("/cut")[:-22], "noise"],
        ["ip", "path", "agent"],
    ),
    "table": (
        ["a,b,c", *["1,2,3"] * 30, "lone", "4,5", "Total,,9", "6,7,8,9", "a,b,c"],
        ["a", "b", "c"],
    ),
    "json": (['{"a":1,"b":2}'] * 30 + ['{"a":3,"b":', '{"b":4}', "noise"], ["a", "b"]),
    "w3c": (
        ["#Fields: c-ip cs-uri-stem", "1 /a", "2", "#Fields: cs-uri-stem c-ip", "/b 3"],
        ["ip", "path"],
    ),
}


@pytest.mark.parametrize("name", FLAWED)
def test_a_flawed_record_is_judged_by_each_measure_alone(lakar, write, name):
    lines, fields = FLAWED[name]
    log = write("a.log", lines)
    lakar("save", "-o", "book.lk", *(word for field in fields for word in ("-f", field)), log)
    for field, sheet in zip(fields, lakar.json("info", "book.lk"), strict=True):
        lakar("save", "-o", "alone.lk", "-f", field, log)
        assert lakar("top", "-f", field, "book.lk").rows == lakar("top", "alone.lk").rows
        assert sheet["shard_list"] == lakar.json("info", "alone.lk")[0]["shard_list"]


def test_a_missing_field_or_time_is_reported_for_its_measure(lakar, write):
    log = write("a.log", ['{"time":0,"a":"x","b":"y"}', '{"time":0,"a":"x"}', '{"a":"x","b":"y"}'])
    saved = lakar("save", "-o", "b.lk", "-f", "a", "--ask", "top -f b --every 1h", log)
    assert (
        "2 records with a missing field for b every 1h; the first is in a.log, line 2" in saved.err
    )
    assert saved.err.count("\n") == 1
    assert [(sheet["total"], sheet["skipped"]) for sheet in lakar.json("info", "b.lk")] == [
        (3, 0),
        (1, 2),
    ]
    assert "no record has field 'c'" in lakar.error("save", "-o", "c.lk", "-f", "a", "-f", "c", log)


@pytest.fixture
def web(lakar, write):
    log = write("a.log", [access_line("/a", size=5), access_line("/a", ip="::1", size=7)])
    lakar(
        "save",
        "-o",
        "web.lk",
        "-f",
        "path",
        "--ask",
        "top -f ip --sum bytes",
        "--ask",
        "seen -f ip --exact",
        log,
    )
    return log


def test_a_book_is_asked_by_the_same_options_or_by_none(lakar, web):
    assert lakar("top", "-f", "PATH", "web.lk").rows == [(2, "/a")]
    assert lakar("top", "-f", "ip", "--sum", "bytes", "web.lk").rows == [
        (7, "::1"),
        (5, "192.0.2.1"),
    ]
    assert lakar("top", "-f", "ip", "web.lk").rows == [(1, "192.0.2.1"), (1, "::1")]
    assert lakar("seen", "-e", "::1", "web.lk").text == "yes\t::1\n"
    for options in (
        (),
        ("-f", "status"),
        ("--sum", "bytes"),
        ("-f", "path", "--where", "status=200"),
    ):
        message = lakar.error("top", *options, "web.lk")
        assert "path (cms,hll,top); ip summing bytes (cms,top); ip (exact)" in message
    assert "needs bloom or cuckoo or exact" in lakar.error(
        "seen", "-f", "path", "-e", "/a", "web.lk"
    )


def test_a_filtered_measure_does_not_answer_for_all_records(lakar, web):
    errors = ("-f", "path", "--where", "bytes>5")
    lakar(
        "save", "-o", "a.lk", "--ask", shlex.join(("top", *errors)), "--ask", "distinct -f ip", web
    )
    assert lakar("top", *errors, "a.lk").rows == [(1, "/a")]
    assert "no such measure; it holds path where" in lakar.error("top", "-f", "path", "a.lk")


def test_books_with_different_measures_merge_for_the_questions_named(lakar, write, web):
    other = write("b.log", [access_line("/b")])
    lakar("save", "-o", "other.lk", "-f", "status", "--ask", "top -f path", other)
    for force in ((), ("--force",)):
        assert "--ask" in lakar.error("merge", *force, "-o", "out.lk", "web.lk", "other.lk")
    lakar("merge", "--ask", "top -f path", "-o", "out.lk", "web.lk", "other.lk")
    assert lakar("top", "out.lk").rows == [(2, "/a"), (1, "/b")]
    assert lakar("top", "-f", "path", "web.lk", other).rows == [(2, "/a"), (1, "/b")]
    assert "other.lk" in lakar.error(
        "merge", "--ask", "distinct -f path", "-o", "x.lk", "web.lk", "other.lk"
    )


def test_a_repeated_shard_is_refused_for_every_measure(lakar, web):
    lakar("save", "-o", "alone.lk", "-f", "ip", "--sum", "bytes", web)
    assert "twice" in lakar.error("merge", "-o", "out.lk", "web.lk", "web.lk")
    assert "twice" in lakar.error("top", "-f", "ip", "--sum", "bytes", "web.lk", "alone.lk")
    assert "twice" in lakar.error("top", "-f", "path", "web.lk", web)


def test_append_and_remove_keep_every_measure(lakar, write):
    logs = [write(f"{seed}.csv", as_table(events(seed, 500))) for seed in (1, 2)]
    both = ("--with", "cms", "-f", "path", "-f", "ip")
    lakar("save", "--append", *both, "-o", "all.lk", logs[0])
    first = lakar.json("info", "all.lk")
    assert "--ask" in lakar.error("save", "--append", "-f", "ip", "-o", "all.lk", logs[1])
    lakar("save", "--append", "-f", "ip", "-f", "path", "-o", "all.lk", logs[1])
    assert [(sheet["total"], sheet["shards"]) for sheet in lakar.json("info", "all.lk")] == [
        (1000, 2)
    ] * 2
    lakar("remove", *both, "-o", "all.lk", "all.lk", logs[1])
    assert [sheet["cms"] for sheet in lakar.json("info", "all.lk")] == [
        sheet["cms"] for sheet in first
    ]
    assert "several measures" in lakar.error("remove", "-o", "all.lk", "-e", "x", "all.lk")


def test_a_checkpoint_lists_its_run_in_every_measure(lakar):
    run = ("save", "--checkpoint", "1s", "--append", "--shard", "web1", "-o", "run.lk")
    lakar(*run, "-f", "a", "-f", "b", stdin='{"a":1,"b":2}\n{"a":1}\n')
    lakar(*run, "-f", "b", "-f", "a", stdin='{"a":1,"b":2}\n')
    lists = [sheet["shard_list"] for sheet in lakar.json("info", "run.lk")]
    assert [(shard["records"], shard["skipped"]) for (shard,) in lists] == [(3, 0), (2, 1)]


def test_options_outside_apply_to_every_question(lakar, write):
    log = write("a.csv", as_table(events(1, 500)))
    outside = ("--every", "1h", "--where", "status=200", "-f", "path", "--precision", 10)
    lakar("save", "-o", "a.lk", *outside, "--ask", "distinct --every 2h --where bytes>5", log)
    sheets = lakar.json("info", "a.lk")
    assert [
        (s["key"], s["where"], s["every"], s["hll"]["precision"], "cms" in s) for s in sheets
    ] == [
        ("path", "status=200", "1h", 10, True),
        ("path", "bytes>5 and status=200", "2h", 10, False),
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_of_questions_as_people_save_it(lakar, write, web, end):
    lines = ["\ufeff# web", "", '  lakar top -f ip --sum "bytes"  ', "distinct\t-f 'path'"]
    lakar("save", "-o", "a.lk", "--ask", "@" + write("questions", end.join(lines)), web)
    lakar("save", "-o", "b.lk", "--ask", "top -f ip --sum bytes", "--ask", "distinct -f path", web)
    assert Path("a.lk").read_bytes() == Path("b.lk").read_bytes()


@pytest.mark.parametrize(
    ("questions", "complaint"),
    [
        ([""], "begin with top"),
        (["-f path"], "begin with top"),
        (["top -f 'path"], "quote is not closed"),
        (["top -f path a.log"], "name the inputs outside"),
        (["top -f path --since 2027-01-01"], "give it outside --ask"),
        (["top -f path --seed 1"], "one --seed"),
        (["top -f path -f ip"], "given twice"),
        (["top -f path --half-life 1h"], "add --every"),
        (["top -f path --with hll"], "cannot answer"),
        (["seen -f path"], "--capacity"),
        (["count -f ip --width 9", "top -f ip --width 8"], "two values for --epsilon or --width"),
        (["top -f ip", "count -f ip --epsilon 0.01"], "two values for --epsilon or --width"),
        ([f"top -f ip --where bytes={i}" for i in range(33)], "more than 32"),
        (["@nowhere"], "No such file"),
        (["@a.log"], "line 1"),
        (["@wide"], "UTF-8"),
        (["@blank"], "no question"),
    ],
)
def test_a_bad_question_is_refused(lakar, write, web, questions, complaint):
    write("wide", "top -f ip\n".encode("utf-16"))
    write("blank", "# none\n")
    asked = (word for question in questions for word in ("--ask", question))
    assert complaint in lakar.error("save", "-o", "x.lk", *asked, web)
    assert not Path("x.lk").exists()


def test_a_report_has_a_chapter_for_each_measure(lakar, web):
    chapters = lakar.json("report", "-o", "a.html", "web.lk")
    assert [(own["key"], own["sum"], own["top"][0]["count"]) for own in chapters] == [
        ("path", None, 2),
        ("ip", "bytes", 7),
        ("ip", None, 1),
    ]
    assert Path("a.html").read_text().count("class=chapter") == 3
    direct = lakar.json("report", "-f", "path", "--ask", "top -f ip --sum bytes", web)
    assert [own["top"] for own in direct] == [own["top"] for own in chapters[:2]]


def test_a_late_hour_finds_its_place(lakar, write):
    log = write("a.csv", as_table(events(1, 900)))
    lakar("save", "-f", "path", "-f", "ip", "--every", "5m", "-o", "run.lk", log)
    for hour in range(3):
        span = ("--since", START + hour * HOUR, "--until", START + (hour + 1) * HOUR)
        lakar("merge", *span, "-o", f"{hour}.lk", "run.lk")
    lakar("merge", "--every", "1d", "-o", "day.lk", "0.lk", "2.lk")
    lakar("merge", "-o", "day.lk", "day.lk", "1.lk")
    assert "twice" in lakar.error("merge", "-o", "day.lk", "day.lk", "1.lk")
    assert (
        lakar("top", "-f", "ip", "day.lk").rows
        == lakar("top", "-f", "ip", "--until", START + 3 * HOUR, log).rows
    )


def test_a_question_keeps_its_rows_beside_a_smaller_one(lakar, write):
    log = write("a.csv", as_table(events(1, 900)))
    lakar("save", "-o", "a.lk", "--ask", "top -f ip", "--ask", "count -f ip --keep 5", log)
    assert lakar("top", "a.lk") == lakar("top", "-f", "ip", log)
    chapters = lakar.json("report", "--ask", "top -f ip -n 50", "--ask", "top -f path", log)
    assert [len(chapter["top"]) for chapter in chapters] == [50, 10]


def test_remove_keeps_the_questions_named(lakar, write):
    for seed in (1, 2):
        log = write(f"{seed}.csv", as_table(events(seed, 900)))
        lakar("save", "-o", f"{seed}.lk", "-f", "path", "--ask", "distinct -f ip", log)
    lakar("merge", "-o", "both.lk", "1.lk", "2.lk")
    remove = ("remove", "-o", "rest.lk", "both.lk", "2.lk")
    assert "--ask" in lakar.error(*remove)
    assert "in its measure of ip: it holds hll" in lakar.error(*remove, "--with", "cms")
    lakar(*remove, "--with", "cms", "--ask", "count -f path")
    lakar("save", "-o", "alone.lk", "-f", "path", "--with", "cms", "1.csv")
    assert lakar.digests("rest.lk") == lakar.digests("alone.lk")


def test_measures_of_one_key_are_told_apart(lakar, write):
    asked = ("--ask", "top -f ip --every 1h", "--ask", "distinct -f ip --sum bytes --every 1d")
    lakar("save", "-o", "a.lk", *asked, write("a.csv", as_table(events(1, 90))))
    labels = ["ip every 1h", "ip summing bytes every 1d"]
    assert f"measure is {labels[1]} (hll)" in lakar.error("top", "-f", "ip", "--sum=bytes", "a.lk")
    lakar("report", "-o", "a.html", "a.lk")
    assert all(f">{label}<" in Path("a.html").read_text() for label in labels)


def test_a_sketch_file_is_found_among_many_small_logs(lakar, write):
    logs = [write(f"part{i:02}", ["a", f"b{i}"]) for i in range(60)]
    Path(logs[50]).write_bytes(lakar("save", "-o", "-", stdin="a\n" * 1000).out)
    assert lakar("top", "-n", 1, *logs).rows == [(1059, "a")]
    assert lakar("top", "-n", 1, *logs, "-", stdin="a\n").rows == [(1060, "a")]
