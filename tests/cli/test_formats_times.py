"""Without --time, the time comes from the fields that really hold it."""

import pytest

TEN = "2024-03-14T10:00:07Z"


def times(lakar, text, *options):
    (seen,) = lakar.json("peek", "--tz", "UTC", *options, stdin=text)
    assert seen["malformed"] == seen["missing"] == 0
    return {key["time"] for key in seen["keys"]}


@pytest.mark.parametrize(
    "text",
    [
        f'{{"time":0.25,"ts":"{TEN}"}}\n',
        f"time=12ms ts={TEN}\n",
        f"{TEN} at=info time=0.25\n",
        "date=2024-03-14 time=10:00:07 srcip=1.2.3.4\n",
        '{"date":"2024-03-14","time":"10:00:07"}\n',
        f"date,time,k\n2024-03-14,{TEN},a\n",
        f"date,time,k\n{TEN},35,a\n",
        "[Thu Mar 14 10:00:07.123456 2024] [core:error] text\n",
        "Mar 14, 2024 10:00:07 AM org.example.Main run\n",
        "Mar 14 10:00:07 2024 text\n",
        "14 Mar 2024 19:00:07 +0900 text\n",
        "[2024-03-14 10:00:07 +0000] [12] [INFO] text\n[2024-03-14 10:00:07 +0000] [12] x\n",
        "2024-03-14 10:00:07 GET /a\n2024-03-14 10:00:07 POST /a\n",
        "2024-03-14 19:00:07 +09 text\n",
        "2024-03-14 10:00:07 -5 degrees\n",
        f"{TEN} ACK a\n{TEN} SYN a\n",
    ],
)
def test_the_time_is_found(lakar, text):
    assert times(lakar, text) == {TEN}


def test_an_afternoon_is_not_read_as_a_morning(lakar):
    (time,) = times(lakar, "Mar 14 10:00:07 PM 1234 text\n")
    assert time.startswith("20") and time.endswith("-03-14T22:00:07Z")


def test_a_process_id_is_no_year(lakar):
    (time,) = times(lakar, "Mar 14 10:00:07 1234 text\n")
    assert time.startswith("20")


@pytest.mark.parametrize(
    "text",
    [
        "date,k,time\n2024-03-14,a,12\n",
        "date,k,time\n3/14/2024 0:00,a,10:00:07\n",
        "time=12ms k=a\n",
    ],
)
def test_a_doubtful_time_is_asked_for(lakar, text):
    assert "--time" in lakar.error("top", "-f", "k", "--every", "1h", stdin=text)


def test_day_numbers_of_a_spreadsheet_are_not_taken_for_1970(lakar):
    text = "when,k\n45365.41675,a\n45366,a\n"
    options = ("top", "-f", "k", "--time", "when", "--every", "1d")
    assert "day numbers" in lakar.error(*options, stdin=text)
    assert lakar(*options, "--time-format", "%s", stdin=text).text == "1970-01-01T00:00:00Z\t2\ta\n"


def test_an_empty_clock_is_not_midnight(lakar):
    text = "date,time,k\n2024-03-14,10:00,a\n2024-03-14,,a\n"
    result = lakar("top", "-f", "k", "--every", "1h", stdin=text)
    assert result.text == "2024-03-14T10:00:00Z\t1\ta\n"
    assert "line 3" in result.err
