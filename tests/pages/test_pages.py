"""What a browser shows: the figures of --json, users' text as text, on any screen."""

import re
from datetime import datetime

import pytest
from cli.streams import skewed

MARKUP = "</script><img src=x onerror=alert(1)>\"'&amp;<!--"
UNITS = {"%": 0.01, "x": 1, "byte": 1, "bytes": 1, "KiB": 2**10, "MiB": 2**20, "": 1}


def number(text):
    return float(text.replace(",", ""))


def check_number(text, value):
    """A whole number must be equal; one with a unit may be rounded to the digits shown."""
    digits, unit = re.fullmatch(r"(?:[≈≤] )?([-+\d,.]+) ?(\D*)", text).groups()
    rounding = 0.5001 * 10 ** -len(digits.partition(".")[2]) if unit else 0
    assert abs(number(digits) - value / UNITS[unit]) <= rounding


def check_object(text, detail, value):
    if "rate" in value:
        check_number(text, value["rate"])
        assert detail == f"{value['hits']:,} of {value['tries']:,}"
        return
    check_number(text, value["change"] if "change" in value else value["count"])
    is_estimate = value["lower"] != value["upper"]
    assert (text[0] in "≈≤") == is_estimate
    if detail:
        ends = detail.removeprefix("99%: ").split(" to ")
        assert [number(end) for end in ends] == [value["lower"], value["upper"]]


def check_figure(text, detail, kind, value):
    if isinstance(value, dict) and kind == "text":
        assert text == (value["key"] or '""')
    elif isinstance(value, dict):
        check_object(text, detail, value)
    elif kind == "time":
        assert datetime.fromisoformat(text) == datetime.fromisoformat(value.removesuffix("Z"))
    elif value is None or isinstance(value, bool):
        assert text == {None: "-", True: "yes", False: "no"}[value]
    elif isinstance(value, list):
        assert [int(item) for item in text.split()] == value
    elif isinstance(value, str):
        assert text == value
    else:
        check_number(text, value)


def check_figures(page, found):
    """Holds each figure on the page against its place in the JSON; returns those places."""
    figures = page.eval_on_selector_all(
        "[data-json]",
        """all => all.map(one => [one.dataset.json, one.firstChild.textContent.trim(),
            one.querySelector('small')?.textContent, one.closest('td, div')?.className])""",
    )
    for path, text, detail, kind in figures:
        value = found
        for step in path.split(".")[1:]:
            value = value[int(step) if isinstance(value, list) else step]
        check_figure(text, detail, kind, value)
    assert page.locator(".number bdi:not([data-json])").count() == 0
    return {path for path, *_ in figures}


@pytest.fixture
def publish(lakar, visit):
    def run(verb, *arguments):
        (found,) = lakar.json(verb, "-o", "page.html", *arguments)
        return visit("page.html"), found

    return run


@pytest.fixture
def shards(lakar, write):
    """Sketch files too small to be exact, with a Bloom filter past its capacity."""
    sizes = ("--with", "cms,hll,top,bloom", "--keep", 8, "--width", 50, "--capacity", 100)
    for seed in range(3):
        log = write(f"{seed}.log", skewed(20_000, 10**6, seed))
        lakar("save", *sizes, "-o", f"{seed}.lk", log)
    return ["0.lk", "1.lk", "2.lk"]


def test_a_comparison_shows_its_json(publish):
    page, found = publish("compare")
    parts = {path.split(".")[1] for path in check_figures(page, found)}
    assert parts >= {name for name, value in found.items() if isinstance(value, dict)}
    assert page.locator("section").count() == 8


@pytest.mark.parametrize("keys", [[], ["x"]], ids=["empty", "one key"])
def test_a_comparison_of_almost_nothing(publish, write, keys):
    page, found = publish("compare", write("a.log", keys), write("b.log", keys))
    assert ".intersection.same_bytes" in check_figures(page, found)
    assert not re.search(r"\b(nan|inf)\b", page.content())


def test_a_key_is_drawn_where_it_falls(publish):
    page, found = publish("compare", "-e", "/page/7")
    drawings = page.locator("svg.cells").all()
    for name, drawing in zip(("bloom", "cms", "hll", "cuckoo"), drawings, strict=True):
        cells = found["one_key"][name]
        marks = drawing.locator(".mark").evaluate_all(
            "all => all.map(mark => mark.x1.baseVal.valueInSpecifiedUnits)"
        )
        expected = [100 * cell / cells["cells"] for cell in cells["selected"]]
        assert marks[: len(expected)] == pytest.approx(expected, abs=0.02)


def test_a_report_shows_its_json(publish, shards):
    page, found = publish("report", *shards)
    assert check_figures(page, found) >= {
        ".total",
        ".distinct",
        ".top.0",
        ".top.0.share",
        ".largest_shards.2.records",
        ".structures.cms.error",
        ".structures.bloom_warning",
    }


def test_ranges_are_written_and_drawn(publish, shards):
    page, found = publish("report", *shards)
    rows = page.locator(".ranking tbody tr").all()
    assert any(row["lower"] < row["upper"] for row in found["top"])
    for row, shown in zip(found["top"], rows, strict=True):
        widths = shown.locator(".bar rect").evaluate_all(
            "all => all.map(box => box.width.baseVal.valueInSpecifiedUnits)"
        )
        parts = [part for part in (row["lower"], row["upper"] - row["lower"]) if part]
        scale = 100 / found["top"][0]["upper"]
        assert widths == pytest.approx([part * scale for part in parts], rel=1e-3)
        signs = shown.inner_text().count("≤")
        assert (signs, shown.locator("small").count()) == ((2, 1) if len(parts) > 1 else (0, 0))


@pytest.mark.parametrize("verb", ["report", "compare"])
def test_users_text_stays_text(publish, write, verb):
    field, name = "<b>field", MARKUP.replace("/", "")
    logs = [write(name + end, [field + "\tn", MARKUP + "\t" + end]) for end in "12"]
    page, found = publish(verb, "--regex", "(?<k>.*)\t", "--where", "k!=<i>", "-f", "k", *logs)
    shown = page.inner_text("main")
    assert MARKUP in shown and logs[0] in shown and "k!=<i>" in shown
    assert page.locator("img, script, b, i").count() == 0
    check_figures(page, found)


def test_field_and_shard_names_and_odd_bytes_stay_text(lakar, write, publish):
    log = write("a.csv", b"<b>key,<i>size\n\xff\xe2\x80\xae\x00z,1\n")
    fields = ("--format", "csv", "-f", "<b>key", "--sum", "<i>size")
    lakar("save", *fields, "--shard", MARKUP, "-o", "a.lk", log)
    page, _ = publish("report", "a.lk")
    for text in (MARKUP, "<b>key", "<i>size", r"\xff\xe2\x80\xae\x00z"):
        assert text in page.inner_text("main")
    assert page.locator("img, script, b, i").count() == 0


def test_the_policy_stops_scripts(lakar, browser, tmp_path):
    lakar("report", "-o", "page.html", stdin="x\n")
    file = tmp_path / "page.html"
    file.write_text(file.read_text() + "<script>document.title = 'ran'</script>")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        assert page.title() == "standard input"


def check_fit(page):
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    for width in (320, 720, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        overflowing = page.eval_on_selector_all(
            "html, .scroll, dd",
            "all => all.filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText)",
        )
        assert overflowing == [], width


@pytest.mark.parametrize("verb", ["report", "compare"])
def test_pages_fit_the_screen(publish, write, verb):
    keys = ["W" * 500] * 3000 + skewed(20_000, 10**6)
    page, _ = publish(verb, write("n" * 200, keys), write("b.log", keys[::-1]))
    check_fit(page)


def test_light_and_dark(publish):
    page, _ = publish("report")

    def brightness(scheme, part):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate(f"getComputedStyle(document.body).{part}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    assert brightness("light", "backgroundColor") > 220 > 40 > brightness("light", "color")
    assert brightness("dark", "color") > 220 > 40 > brightness("dark", "backgroundColor")


def test_a_report_over_time(publish, write):
    hours = [int(40 * (n / 30_000) ** 2) for n in range(30_000)]
    keys = [MARKUP] * 300 + skewed(29_700, 10**9)
    lines = [f"{1_798_761_600 + 3600 * hour}\t{key}" for hour, key in zip(hours, keys, strict=True)]
    options = ("-d", "\t", "--time", 1, "-f", 2, "--every", "1h")
    page, found = publish("report", *options, write("a.log", lines))
    assert check_figures(page, found) >= {".timeline.steps.39.distinct", ".movers.fell.0.time"}
    assert found["movers"]["fell"][0]["key"] == MARKUP
    assert page.locator("svg.curve").count() == len(found["top"])
    assert page.locator("img").count() == 0
    outline = page.locator(".chart .certain").first.get_attribute("d")
    heights = [
        float(foot) - float(top) for foot, top in re.findall(r" ([\d.]+)V([\d.]+)h", outline)
    ]
    totals = [step["total"] for step in found["timeline"]["steps"]]
    assert heights == pytest.approx([total * heights[0] / totals[0] for total in totals], abs=0.2)
    check_fit(page)
