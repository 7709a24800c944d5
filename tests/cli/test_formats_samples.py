"""Real logs, where they lie beside the checkout."""

import json
from collections import Counter


def test_access_log(lakar, samples):
    log = samples / "elastic" / "access.log"

    def top(*options):
        return lakar("top", "--strict", "-n", 3, *options, log).rows

    assert lakar("distinct", "-f", "ip", log).text == "1753\n"
    assert top("-f", "ip") == [(482, "198.18.0.4"), (364, "198.18.0.8"), (357, "198.18.4.146")]
    assert top("-f", "path") == [(807, "/favicon.ico"), (575, "/"), (546, "/style2.css")]
    assert top("-f", "ip", "--sum", "bytes")[0] == (168_132_893, "198.18.0.65")
    assert (
        sum(n for n, _ in lakar("top", "-f", "status", "--sum", "bytes", log).rows) == 2_747_282_740
    )
    assert top("-f", "path", "--where", "status=5xx") == [
        (2, "/misc/Title.php.txt"),
        (1, "/projects/xdotool/"),
    ]
    assert "line 8899" in lakar("top", "-f", "agent", log).err


def test_csv_spectrum(lakar, samples):
    tables = sorted((samples / "csv-spectrum").glob("*.csv"))
    assert tables
    for table in tables:
        rows = json.loads(table.with_suffix(".json").read_text())
        for name in rows[0]:
            found = lakar.json("top", "--strict", "-f", name, table)
            assert {row["key"]: row["count"] for row in found} == Counter(row[name] for row in rows)


def test_json_logs(lakar, samples):
    nginx = samples / "elastic" / "nginxplus.jsonl"
    zones = [json.loads(line)["server_zones"] for line in nginx.read_text().splitlines()]
    found = lakar("top", "-n", 99, "-f", "server_zones.hg.nginx.org.requests", nginx).rows
    assert {key: n for n, key in found} == Counter(
        str(z["hg.nginx.org"]["requests"]) for z in zones
    )

    caddy = samples / "lnav" / "logfile_caddy_log.0"
    levels = Counter(
        json.loads(line.split("|", 1)[1])["level"] for line in caddy.read_text().splitlines()
    )
    assert {key: n for n, key in lakar("top", "--strict", "-f", "level", caddy).rows} == levels


def test_logfmt_logs(lakar, samples):
    pods = lakar("top", "--strict", "-f", "level", samples / "lnav" / "logfile_logfmt.0")
    assert pods.rows == [(2, "error"), (2, "info"), (1, "warning")]
    docker = samples / "honeytail" / "honeytail-example.log"
    assert lakar("count", "-f", "msg", "-e", "event published", docker).rows == [
        (1, "event published")
    ]
