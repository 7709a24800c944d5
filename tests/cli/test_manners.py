"""Options, help and behaviour in pipelines."""

import re
import signal
import subprocess

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tpo", "did you mean 'top'"),
        ("top --josn", "did you mean --json"),
        ("top -json", "did you mean --json"),
        ("top --with cms,tpo", "did you mean 'top'"),
        ("top -n", "-n needs a value"),
        ("top -n 0", "-n needs a whole number"),
        ("top -n -1", "-n needs a whole number"),
        ("top -n 1.5", "-n needs a whole number"),
        ("top -f 1 -f 2", "-f is given twice"),
        ("top -o x", "-o does not apply to top"),
        ("top --with hll", "--with top"),
        ("top --memory lots", "--memory needs a size"),
        ("count", "-e KEY"),
        ("count --keys -", "standard input"),
        ("overlap a", "two inputs"),
        ("save", "-o OUT.lk"),
        ("save -o a.lk --epsilon 0", "between 0 and 1"),
        ("save -o a.lk --epsilon nan", "between 0 and 1"),
        ("save -o a.lk --epsilon 1e-300", "too small"),
        ("save -o a.lk --epsilon 0.1 --width 5", "give one"),
        ("save -o a.lk --counter-bits 16", "32 or 64"),
        ("save -o a.lk --precision 19", "from 4 to 18"),
        ("save -o a.lk --seed 18446744073709551616", "whole number"),
        ("save -o a.lk --with bloom", "--capacity"),
        ("save -o a.lk --capacity 5", "--with"),
        ("save -o a.lk --epsilon 1e-6 --memory 16M", "raise --memory"),
    ],
)
def test_mistakes_are_named(lakar, arguments, message):
    assert message in lakar.error(*arguments.split())


@pytest.mark.parametrize("typed", ["1500", "1,500", "1_500", "1.5e3", "1.5k", "0x5dc"])
def test_numbers_as_people_type_them(lakar, typed):
    assert lakar.json("info", "--width", typed)[0]["cms"]["width"] == 1500


def test_explicit_sizes_raise_the_default_memory(lakar):
    lakar("save", "--epsilon", "1e-6", "-o", "a.lk", stdin="x\n")
    assert lakar("count", "-e", "x", "a.lk").rows == [(1, "x")]


def verbs(lakar):
    return re.findall(r"^  (\w+) ", lakar("--help").text, re.MULTILINE)


def test_every_verb_and_option_is_in_the_man_page_and_completions(lakar):
    helps = "".join(lakar(verb, "--help").text for verb in verbs(lakar))
    options = set(re.findall(r"^  (?:-\w, )?--([\w-]+)", helps, re.MULTILINE))
    assert {"fields", "epsilon", "json"} <= options
    for kind in ("man", "bash", "zsh", "fish"):
        words = set(re.findall(r"\w[\w-]*", lakar("--generate", kind).text.replace("\\-", "-")))
        assert options | set(verbs(lakar)) <= words


def test_bash_completes_the_options_of_a_verb(lakar):
    script = lakar("--generate", "bash").text
    script += 'COMP_WORDS=(lakar top --ep); COMP_CWORD=2; _lakar; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--epsilon\n"


def test_a_closed_pipe_ends_it_in_silence(lakar, write):
    command = lakar.argv("top", "-n", "all", write("a.log", range(90_000)))
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


def test_output_that_cannot_be_written_is_an_error(lakar):
    with open("/dev/full", "w") as full:
        done = subprocess.run(lakar.argv("top"), input=b"x\n", stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"standard output" in done.stderr


def test_control_bytes_in_a_message_are_escaped(lakar):
    assert r"\x1b[2J" in lakar.error("top", "\x1b[2J.log")
