"""Each format gives the right keys, and the same ones as every other."""

import csv
import io
import json
from collections import Counter

import pytest

STAMP = "[17/May/2015:10:05:03 +0000]"


def access(request="GET /a HTTP/1.1", client="1.2.3.4 - -", rest='200 5 "-" "curl"'):
    return f'{client} {STAMP} "{request}" {rest}\n'


def alb(request="GET https://example.com:443/a?b=1 HTTP/2.0", client="1.2.3.4:80", agent="curl"):
    return (
        f"h2 2018-07-02T22:23:00.186641Z app/lb/50dc {client} - -1 -1 -1 503 - 34 366 "
        f'"{request}" "{agent}" - - arn:aws:x "Root=1-58" "example.com" "-" 0\n'
    )


@pytest.fixture
def counts(lakar):
    """The count of each key in a text."""

    def count(text, *options):
        rows = lakar.json("top", "-n", 10000, *options, stdin=text)
        return {row["key"]: row["count"] for row in rows}

    return count


ONE_RECORD = [
    ("  a \t b  c\n", "2", "b"),
    (access(), "7", "/a"),
    (access("GET /a?b=1 HTTP/1.1"), "method,path,url,query", "GET\t/a\t/a?b=1\tb=1"),
    (access("GET /a b.pdf HTTP/2"), "path,protocol", "/a b.pdf\tHTTP/2"),
    (access("GET /old"), "path", "/old"),
    (access(r"GET /\"q\" HTTP/1.1"), "path,status", '/"q"\t200'),
    (access(r"GET /\x22\xC3\xA9 HTTP/1.1"), "path", '/"é'),
    (access('GET /"raw" HTTP/1.1'), "path,status", '/"raw"\t200'),
    (access("-", rest="408 -"), "status,bytes", "408\t-"),
    (access(client="2001:db8::1 - -"), "IP", "2001:db8::1"),
    (
        access(client="www.example.com:443 1.2.3.4 - bob"),
        "vhost,ip,user",
        "www.example.com:443\t1.2.3.4\tbob",
    ),
    (access(client="1.2.3.4 - Jo Doe"), "ip,user", "1.2.3.4\tJo Doe"),
    (access(client='1.2.3.4 - ""'), "ip,path", "1.2.3.4\t/a"),
    (access(client="1.2.3.4 ident -"), "ip,user", "1.2.3.4\t-"),
    (access(client="1.2.3.4, 10.0.0.1 - -"), "ip", "1.2.3.4"),
    (
        access(rest=r'200 5 "r" "a \"b\"" "10.0.0.1" 0.2'),
        "referer,agent,extra",
        'r\ta "b"\t"10.0.0.1" 0.2',
    ),
    (access(), "time", "17/May/2015:10:05:03 +0000"),
    (alb(), "ip,host,path,url,status,bytes", "1.2.3.4\texample.com\t/a\t/a?b=1\t503\t366"),
    (alb("GET http://example.com:80/a -"), "path", "/a"),
    ("#fields\tts\tuid\n#types\ttime\tstring\n1.5\tC1\n#close\tnow\n", "uid", "C1"),
    (alb(client="2001:db8::1:443"), "ip,domain_name", "2001:db8::1\texample.com"),
    ('{"a":{"b":[5,{"c":"x"}]}}\n', "a.b[1].c,a.b.0", "x\t5"),
    ('{"a.b":{"c.d":1},"a":{"b":2}}\n', "a.b.c.d", "1"),
    ('{"n":123456789012345678901234567890}\n', "n", "123456789012345678901234567890"),
    (r'{"\u006b":"\u00e9\ud83d\ude00\/\""}', "k", 'é😀/"'),
    ('{ "a" : [1, {"b": []}] , "t" : true }\n', "a,t", '[1, {"b": []}]\ttrue'),
    ('{"x":{"k":"inner"},"k":"outer"}\n', "k", "outer"),
    ('{"ID":1,"id":2,"Name":3}\n', "id,name", "2\t3"),
    ('{"404":7}\n', "404", "7"),
    ('web_1  | {"k":"v"}\n', "k", "v"),
    ('2024-01-01T00:00:00.1Z stdout F {"k":"v"}\n', "k", "v"),
    ('Jan  2 03:04:05 box app[7]: {"k":"v"}\n', "k", "v"),
    (r'at=info msg="k=no \"x\"" k=yes empty=', "k,msg,empty", 'yes\tk=no "x"\t'),
    ("2024-01-01T00:00:00Z heroku[router]: at=info path=/a?b=c\n", "path", "/a?b=c"),
    (
        "Jan  2 03:04:05 box sshd[42]: no: way\n",
        "time,host,app,pid,message",
        "Jan  2 03:04:05\tbox\tsshd\t42\tno: way",
    ),
    ("<34>Oct 11 22:14:15 box su: failed\n", "facility,severity,app", "auth\tcrit\tsu"),
    ("2024-01-01T00:00:00.5+01:00 box kernel: up\n", "host,app,message", "box\tkernel\tup"),
    (
        r'<165>1 2003-10-11T22:14:15Z box app - ID47 [a b="\]"][c] text',
        "msgid,message",
        "ID47\ttext",
    ),
    (
        "#Fields: c-ip cs-uri-stem cs-uri-query\n1.2.3.4 /a b=1\n",
        "ip,url,CS-URI-STEM,3",
        "1.2.3.4\t/a?b=1\t/a\tb=1",
    ),
    (
        "#Version: 1.0\n#Fields: date x-edge sc-status\n2024-01-01\tA B\t200\n",
        "x-edge,status",
        "A B\t200",
    ),
]


@pytest.mark.parametrize(("text", "fields", "key"), ONE_RECORD)
def test_fields_of_one_record(counts, text, fields, key):
    assert counts(text, "-f", fields) == {key: 1}


def test_the_same_key_has_the_same_bytes_in_every_format(counts):
    agent = 'é "q" \\ ,x'
    escaped = agent.replace("\\", "\\\\").replace('"', '\\"')
    table = io.StringIO()
    csv.writer(table).writerows([["n", "agent"], [1, agent]])
    for text in (
        access(rest=f'200 5 "-" "{escaped}"'),
        alb(agent=escaped),
        json.dumps({"agent": agent}),
        f'agent="{escaped}"',
        table.getvalue(),
        f"n\tagent\n1\t{agent}\n",
    ):
        assert counts(text, "-f", "agent") == {agent: 1}


def test_a_request_of_a_dash_keeps_its_status_and_has_no_path(lakar, counts):
    text = access() + access("-", rest='400 0 "-" "-"') * 2
    assert counts(text, "-f", "status") == {"200": 1, "400": 2}
    result = lakar("top", "-f", "path", stdin=text)
    assert result.rows == [(1, "/a")]
    assert "2 records" in result.err and "line 2" in result.err


@pytest.mark.parametrize(
    "prefix", ["web-1  | ", "2024-01-01T00:00:00Z stdout F ", "Jan  2 03:04:05 box nginx: "]
)
def test_a_shipper_prefix_is_no_vhost(counts, prefix):
    text = prefix + access() + prefix + access(client="example.com 1.2.3.4 - -")
    assert counts(text, "-f", "ip") == {"1.2.3.4": 2}
    assert counts(text, "-f", "vhost") == {"example.com": 1}


def test_a_cut_agent_spoils_only_the_agent(lakar, counts):
    text = access() + access(rest='200 5 "-" "cut')
    assert counts(text, "-f", "path") == {"/a": 2}
    assert "line 2" in lakar.error("top", "--strict", "-f", "agent", stdin=text)


def test_without_fields_the_key_is_the_line(counts):
    kept = access(rest="500 7")
    assert counts(kept + access(), "--where", "status=500", "--sum", "bytes") == {kept[:-1]: 7}


def test_a_delimiter_splits_as_cut_does(counts):
    assert counts('a::"c\nb:x:"c\n', "-d", ":", "-f", "2,3") == {'\t"c': 1, 'x\t"c': 1}
    assert counts("a b\tc\n", "-d", "\\t", "-f", 1) == {"a b": 1}


def test_composite_keys_stay_apart(counts):
    text = '{"a":"x\\ty","b":"z"}\n{"a":"x","b":"y\\tz"}\n{"a":"x\\\\ty","b":"z"}\n'
    assert counts(text, "-f", "a,b") == {"x\\ty\tz": 1, "x\ty\\tz": 1, "x\\\\ty\tz": 1}


def test_w3c_columns_follow_each_header_on_every_thread(lakar, write):
    one = "#Fields: c-ip sc-status\n" + "1.1.1.1 200\n" * 100_000
    other = "#Date: x\r\n#Fields: sc-status time c-ip\r\n" + "404 00:00:01 2.2.2.2\r\n" * 100_000
    log = write("iis.log", (one + other) * 2)
    for threads in (1, 4):
        result = lakar("top", "--strict", "-j", threads, "-f", "ip", log)
        assert result.rows == [(200_000, "1.1.1.1"), (200_000, "2.2.2.2")]


@pytest.mark.parametrize(
    "bad",
    [
        '{"k":"cut',
        '{"k":"v","x":{"y":1}',
        '{"k":"v"}{"k":"v"}',
        '{"k":"v"},{"k":"v"}',
        '{"k":nope}',
        "[1]",
        'v","x":{"k":"v"}',
    ],
)
def test_a_bad_json_line_is_reported_and_spoils_no_other(lakar, bad):
    good = '{"k":"v"}\n' * 100
    result = lakar("top", "-f", "k", stdin=f"{good}{bad}\n{good}")
    assert result.rows == [(200, "v")]
    assert "1 malformed" in result.err and "line 101" in result.err


def test_two_halves_of_an_object_are_two_bad_lines(lakar):
    result = lakar("top", "-f", "k", stdin='{"k":1}\n{"k":2,"a":[1\n{"k":3}]}\n{"k":1}\n')
    assert result.rows == [(2, "1")]
    assert "2 malformed" in result.err


def test_null_and_absent_are_not_keys(lakar):
    result = lakar("top", "-f", "k", stdin='{"k":"null"}\n{"k":null}\n{}\n  \n')
    assert result.rows == [(1, "null")]
    assert "2 records" in result.err and "line 2" in result.err


@pytest.mark.parametrize(
    ("text", "fields", "words"),
    [
        (access(), "pth", ["did you mean 'path'", "status"]),
        ('{"user":{"name":1}}\n', "user.nam", ["did you mean 'user.name'"]),
        ("level=info msg=x\n", "lvl", ["level, msg"]),
        ("name,city\nAl,Rome\n", "cty", ["did you mean 'city'"]),
        ("name,city\nAl,Rome\nBo,Oslo\n", "Rome", ["name, city"]),
        ("a,a\n1,2\n", "a", ["2 fields are named"]),
        ("name,city\nAl,Rome\n", "2", ["--format csv", "-d ','"]),
        ("just words\n", "path", ["--regex"]),
        ("a b\n", "3", ["no record has field '3'"]),
        ("a b\n", "0", ["count from 1"]),
        ('[\n  {"k": 1},\n  {"k": 2}\n]\n', "k", ["one JSON array"]),
        ('[{"k":1},{"k":2}]', "k", ["one JSON array"]),
        ('{\n  "k": 1\n}\n', "k", ["pretty-printed"]),
        ('{"k":' + "[" * 1024 + "]" * 1024 + "}\n", "k", ["line 1", "1024"]),
        ('a,b\n1,2\n3,"open\n5,6\n7,8\n', "a", ["line 3", "quote"]),
    ],
)
def test_an_error_names_its_cause(lakar, text, fields, words):
    message = lakar.error("top", "-f", fields, stdin=text)
    assert all(word in message for word in words), message


def test_json_may_nest_up_to_the_limit(counts):
    assert counts('{"x":' + "[" * 1023 + "]" * 1023 + ',"k":"' + "{" * 2000 + '"}', "-f", "k") == {
        "{" * 2000: 1
    }


def test_blank_lines_and_long_records_do_not_hide_the_format(lakar):
    text = "\n" * 200_000 + json.dumps({"pad": "x" * 200_000, "k": "v"}) + "\n{}\n"
    result = lakar("top", "-f", "k", stdin=text)
    assert result.rows == [(1, "v")]
    assert "200002" in result.err.replace(",", "")


def test_a_few_commas_make_no_table(counts):
    text = "a b\n" * 10 + "a b,words\na b,1\na b,2\n"
    assert counts(text, "-f", 1) == {"a": 13}


@pytest.mark.parametrize("cell", ['{"status":"inner"}', "done status=inner n=1", access().strip()])
def test_a_column_of_log_lines_does_not_hide_its_table(counts, cell):
    text = "status\tline\n" + f"outer\t{cell}\n" * 3
    assert counts(text, "--strict", "-f", "status") == {"outer": 3}


def test_pairs_inside_a_json_string_are_no_fields(counts):
    text = '{"msg":"login user=inner a=1 b=2"}\n' * 30 + '{"user":"outer"}\n'
    assert counts(text, "-f", "user") == {"outer": 1}


def test_a_forced_format_outvotes_the_first_lines(lakar, counts):
    text = "starting up\n" * 200 + '{"k":"v"}\n'
    assert counts(text, "--format", "json", "-f", "k") == {"v": 1}
    assert "line 1" in lakar.error("top", "--format", "access", "-f", "ip", stdin=text)
    assert "logfmt" in lakar.error("top", "--format", "yaml", stdin=text)


CLEAN = "name,city,n\nAl,Rome,1\nBo,Oslo,2\nCy,Rome,3.5\n"
RESAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "bare cr, lf in a cell": CLEAN.replace("\n", "\r").replace("Al", '"A\nl"'),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", "|"),
    "upper case": CLEAN.replace("name,city,n", "Name,CITY,N"),
    "title": "Visits, by city\n\n" + CLEAN,
    "padded title": "Visits,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "typed": CLEAN.replace(",", ", ").replace("Rome", '"Rome"'),
    "all quoted": "".join('"' + row.replace(",", '","') + '"\n' for row in CLEAN.split()),
    "empty column": CLEAN.replace("\n", ",\n"),
    "joined": CLEAN.replace("Cy", "\ufeffname,city,n\nCy"),
    "stray quote": CLEAN.replace("Al", 'Al 6" tall'),
    "no final newline": CLEAN[:-1],
}


@pytest.mark.parametrize("text", RESAVED.values(), ids=RESAVED)
@pytest.mark.parametrize(("key", "weight"), [("city", "n"), ("2", "3")])
def test_a_table_reads_the_same_however_it_was_saved(counts, text, key, weight):
    assert counts(text, "--strict", "-f", key, "--sum", weight) == {"Rome": 4.5, "Oslo": 2}


def test_tables_without_a_header_or_with_one_column(counts):
    assert counts('a,"x,y"\nb,"x,y"\n', "-d", ",", "-f", 2) == {"x,y": 2}
    assert counts("a,1\nb,1\n", "--format", "csv", "-f", 2) == {"1": 2}
    assert counts("name,city\nAl,Rome\n", "--format", "csv", "-f", 2) == {"Rome": 1}
    assert counts('name\n"a,b"\nname\n', "-f", "name") == {"a,b": 1, "name": 1}


def test_a_missing_number_neither_makes_a_header_nor_hides_one(counts):
    rows = "a,1\na,2\na,3\na,4\n"
    assert counts("b,n/a\n" + rows, "-d", ",", "-f", 1) == {"a": 4, "b": 1}
    assert counts("k,n\nb,NA\n" + rows, "-d", ",", "-f", 1) == {"a": 4, "b": 1}


def test_a_note_below_a_table_is_no_key(lakar):
    result = lakar("top", "-f", "name", stdin=CLEAN + "\nExported by Al\n")
    assert result.rows == [(1, "Al"), (1, "Bo"), (1, "Cy")]
    assert "line 6" in result.err


def test_a_table_without_a_header_shows_its_decimal_mark(counts):
    assert counts("k;1.234\nk;0,5\n", "-d", ";", "-f", 1, "--sum", 2) == {"k": 1234.5}


def test_a_row_with_an_unquoted_comma_is_not_misread(lakar):
    result = lakar("top", "-f", "city", stdin=CLEAN + "Doe, Jo,Rome,4\n")
    assert result.rows == [(2, "Rome"), (1, "Oslo")]
    assert "line 5" in result.err


def test_quoted_newlines_survive_the_split_across_threads(lakar, write):
    values = ["plain", "a\nb", '"\n"', "\n1,2\n", ",\r\n", 'x""']
    rows = [[i, values[i * i % 7 % 6], "\n" * (i % 9)] for i in range(200_000)]
    text = io.StringIO()
    csv.writer(text).writerows([["n", "value", "notes"], *rows])
    table = write("big.csv", text.getvalue())
    expected = Counter(row[1] for row in rows)
    for how in (["-j", 1, table], ["-j", 5, table], ["-j", 3, "-"]):
        found = lakar.json("top", "--strict", "-f", "value", *how, stdin=text.getvalue())
        assert {row["key"]: row["count"] for row in found} == expected


def test_regex_groups_are_fields(lakar, counts):
    text = "took 12 ms for a\ntook 30 ms for a\nnoise\n"
    pattern = r"took (?<ms>\d+) ms for (\w+)"
    assert counts(text, "--regex", pattern, "--sum", "ms") == {"a": 42}
    assert counts(text, "--regex", pattern, "-f", "2,MS", "--where", "1>20") == {"a\t30": 1}
    assert counts(text, "--regex", r"\d+") == {"12": 1, "30": 1}
    assert "line 3" in lakar("top", "--regex", pattern, stdin=text).err
    assert "--regex" in lakar.error("top", "--regex", "(", stdin=text)
    assert "no field 3" in lakar.error("top", "--regex", pattern, "-f", 3, stdin=text)


@pytest.mark.parametrize(
    ("tests", "kept"),
    [
        (["s=200"], "a"), (["s!=200"], "bcd"), (["s=5xx"], "bc"), (["s!=5xx"], "ad"),
        (["n<0"], "b"), (["n>9.5"], "a"), (["n>=9.5"], "ac"), (["n<=9.5"], "bc"),
        (["k~^[ab]"], "ab"), (["k!~a"], "bcd"), (["s = 5xx", "n>0"], "c"), (["s=x=y"], ""),
    ],
)  # fmt: skip
def test_where(counts, tests, kept):
    text = "k,s,n\na,200,10\nb,500,-1\nc,503,9.5\nd,5000,-\n"
    options = [part for test in tests for part in ("--where", test)]
    assert counts(text, "-f", "k", *options) == dict.fromkeys(kept, 1)


def test_where_sees_digits_beyond_the_sixth_place(counts):
    text = "k;n\na;1e-9\nb;0\nc;-0.0000001\nd;0,99999999\ne;1.00000001\n"
    assert counts(text, "-f", "k", "--where", "n>0", "--where", "n<1") == {"a": 1, "d": 1}
    assert counts(text, "-f", "k", "--where", "n<=0") == {"b": 1, "c": 1}


@pytest.mark.parametrize("test", ["status", "=5", "n>big", "k~("])
def test_a_bad_condition_is_refused(lakar, test):
    assert "--where" in lakar.error("top", "--where", test, stdin="a\n")


def test_sums_are_exact(lakar):
    def total(*weights):
        text = "".join(f"k\t{weight}\n" for weight in weights)
        return lakar("top", "-d", "\t", "-f", 1, "--sum", 2, stdin=text, code=None)

    assert total(*["0.1"] * 1000, "0.000001", "-", "").text == "100.000001\tk\n"
    assert total(2**63, 2**62 + 1).text == f"{2**63 + 2**62 + 1}\tk\n"
    assert total(5, "-1.5", "1e2").text == "103.5\tk\n"
    assert total("1,234.5", "1.000,25", "0,125", "1,000,000").text == "1002234.875\tk\n"
    assert "round" in total("0.1234567").err
    assert "'fast', not a number" in total(1, "fast").err
    for weight, cause in ((2**64, "64 bits"), ("1,234", "--decimal")):
        refused = total(1, weight)
        assert refused.code == 2 and "line 2" in refused.err and cause in refused.err


@pytest.mark.parametrize(
    ("delimiter", "weights", "options", "total"),
    [
        (";", ["1.234", "0,5"], [], 1234.5),
        (";", ["1.234", "0.5"], [], 1.734),
        (";", ["1 234", "2\u00a0000,5"], [], 3234.5),
        (",", ['"1,234"', "0.5"], [], 1234.5),
        (",", ["1.234", "5"], [], 6.234),
        ("\t", ["1.234", "2.000"], [], 3.234),
        (";", ["1.234", "5"], ["--decimal", ","], 1239),
        (";", ["1.234", "5"], ["--decimal", "."], 6.234),
        (";", ["1.234", "5"], [], None),
        ("\t", ["1.234", "5"], [], None),
        (",", ['"1,234"', "5"], [], None),
    ],
)
def test_a_decimal_mark_is_shown_or_said(lakar, counts, delimiter, weights, options, total):
    text = "".join(f"k{delimiter}{cell}\n" for cell in ["n", *weights])
    if total is None:
        assert "--decimal" in lakar.error("top", "-f", "k", "--sum", "n", stdin=text)
    else:
        assert counts(text, "-f", "k", "--sum", "n", *options) == {"k": total}


def test_group_headings_and_totals_are_no_records(lakar):
    result = lakar("top", "-f", "city", "--sum", "n", stdin=f"Who,,Visits\n{CLEAN}Total,,6.5\n")
    assert result.text == "4.5\tRome\n2\tOslo\n"
    assert "line 6" in result.err


def test_peek_shows_format_fields_and_keys(lakar):
    (seen,) = lakar.json("peek", "-f", "city", "--sum", "n", "--where", "name!=Bo", stdin=CLEAN)
    assert seen["format"] == "csv"
    assert seen["fields"][1] == {"name": "city", "values": ["Rome", "Oslo"]}
    assert seen["keys"] == [{"key": "Rome", "weight": 1}, {"key": "Rome", "weight": 3.5}]
    assert (seen["records"], seen["filtered"]) == (2, 1)
    (plain,) = lakar.json("peek", stdin="a b\n")
    assert [field["name"] for field in plain["fields"]] == ["1", "2"]


@pytest.mark.parametrize(
    "text",
    [
        access(),
        '{"@timestamp":"2015-05-17T10:05:03Z"}\n',
        "ts=1431857103 k=v\n",
        "Date,Time,k\n2015-05-17,10:05:03,v\n",
        "#Fields: date time\n2015-05-17 10:05:03\n",
        "<34>1 2015-05-17T12:05:03+02:00 box app - - - text\n",
        "[2015-05-17 10:05:03,918] WARN text\n",
    ],
)
def test_each_format_knows_its_time(lakar, text):
    (seen,) = lakar.json("peek", "--tz", "UTC", stdin=text)
    assert [key["time"] for key in seen["keys"]] == ["2015-05-17T10:05:03Z"]


def test_peek_lists_the_fields_even_when_one_is_misspelt(lakar):
    result = lakar("peek", "-f", "pth", stdin=access(), code=2)
    assert "curl" in result.text and "did you mean 'path'" in result.err


def test_peek_keeps_control_bytes_off_the_terminal(lakar, write):
    shown = lakar.on_terminal(
        "peek", "-f", "k", write("a.json", '{"k":"\\u001b[2J","\\u0007":1}\n')
    )
    assert "\\x1b[2J" in shown and "\x1b" not in shown and "\x07" not in shown


def test_input_with_no_readable_record_is_an_error(lakar):
    message = lakar.error("top", "-f", "k", "--sum", "n", stdin="k,n\na,5 ms\n")
    assert "no record could be read" in message and "'5 ms'" in message


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_joined_tables_with_their_columns_in_another_order_are_refused(lakar, mark):
    message = lakar.error(
        "top", "-f", "city", stdin=f"name,city\nAl,Rome\n{mark}city,name\nOslo,Bo\n"
    )
    assert "line 3" in message and "another order" in message
