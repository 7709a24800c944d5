"""The bytes around the records: line ends, compression, pipes, many files and limits."""

import bz2
import gzip
import io
import lzma
import os
import resource
import shutil
import subprocess
import tarfile
import zipfile

import pytest

TEXT = "".join(f"key{i * i % 1009} {i}\n" for i in range(150_000)).encode()
MIB = 1 << 20


def by_program(name):
    def compress(data):
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
        return subprocess.run([name, "-c"], input=data, capture_output=True, check=True).stdout

    return compress


CODECS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": by_program("zstd"),
    "lz4": by_program("lz4"),
}
each_codec = pytest.mark.parametrize("compress", CODECS.values(), ids=CODECS)


def test_line_ends_do_not_change_keys_or_glue_files(lakar, write):
    files = [
        write(f"{i}.log", text)
        for i, text in enumerate(["a\r\n\r\na", "\ufeffa\n\n", "", "a\ra\r"])
    ]
    assert lakar("top", *files).rows == [(5, "a")]


@each_codec
def test_compressed_files_and_pipes_equal_the_plain_file(lakar, write, compress):
    expected = lakar("top", "-f", 1, "--sum", 2, write("plain", TEXT)).rows
    packed = compress(TEXT[:1001]) + compress(TEXT[1001:])
    assert lakar("top", "-f", 1, "--sum", 2, write("packed", packed)).rows == expected
    assert lakar("top", "-f", 1, "--sum", 2, stdin=packed).rows == expected
    assert lakar("distinct", stdin=compress(b"")).text == "0\n"


@each_codec
def test_a_truncated_or_damaged_archive_is_an_error(lakar, write, compress):
    packed = compress(TEXT[:300_000])
    middle = len(packed) // 2
    damaged = packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :]
    for data in (
        packed[:12],
        packed[:middle],
        packed[:-1],
        packed[:-5],
        damaged,
        packed + packed[:20],
    ):
        message = lakar.error("top", write("cut", data))
        assert "truncated" in message or "damaged" in message


@each_codec
def test_nothing_after_the_first_part_is_lost(lakar, compress):
    packed = compress(b"a\n")
    for tail in (b"a line appended in the clear\n", packed[:2]):
        assert "data is" in lakar.error("top", stdin=packed + tail)
    result = lakar("top", stdin=packed + compress(b"") + packed, code=None)
    assert result.rows == [(2, "a")] or "empty part" in result.err


def test_gzip_may_be_padded_with_zeros(lakar):
    assert lakar("top", stdin=gzip.compress(b"a\n") + bytes(600)).rows == [(1, "a")]


def test_a_compressed_copy_is_the_same_shard(lakar, write):
    lakar("save", "-o", "a.lk", write("a.log", TEXT))
    lakar("save", "-o", "b.lk", write("b.gz", CODECS["gzip"](TEXT + b"grown\n")))
    assert "twice" in lakar.error("merge", "-o", "both.lk", "a.lk", "b.lk")


def test_a_compressed_sketch_file_is_still_one(lakar, write, tmp_path):
    lakar("save", "-o", "a.lk", stdin="a\na\n")
    packed = write("a.lk.gz", gzip.compress((tmp_path / "a.lk").read_bytes()))
    assert lakar("top", packed).rows == [(2, "a")]


def test_archives_of_files_are_refused(lakar):
    tar, workbook = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("access.log"))
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr("sheet.xml", "a")
    assert "tar archive" in lakar.error("top", stdin=tar.getvalue())
    assert "zip archive" in lakar.error("top", stdin=workbook.getvalue())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_gives_the_keys_of_utf8(lakar, encoding):
    data = ("\ufeff" + "é😀\r\n" * 100_000).encode(encoding)
    assert lakar("top", stdin=data).rows == [(100_000, "é😀")]
    assert "UTF-16" in lakar.error("top", stdin=data[:-1])


def test_a_pipe_equals_a_file_at_any_thread_count(lakar, write):
    lakar("save", "-j", 1, "--with", "cms,hll", "-o", "file.lk", write("a.log", TEXT))
    for threads in (1, 2, 7):
        lakar("save", "-j", threads, "--with", "cms,hll", "-o", "pipe.lk", stdin=TEXT)
        assert lakar.digests("pipe.lk") == lakar.digests("file.lk")


def test_standard_input_is_read_from_where_the_shell_left_it(lakar, write):
    with open(write("a.log", "header\na\n"), "rb", buffering=0) as file:
        file.seek(7)
        assert subprocess.check_output(lakar.argv("top"), stdin=file) == b"1\ta\n"


def test_fifos_are_read_in_whatever_order_they_are_written(lakar):
    os.mkfifo("first")
    os.mkfifo("second")
    with subprocess.Popen(
        lakar.argv("top", "-j", 1, "first", "second"), stdout=subprocess.PIPE
    ) as run:
        for name in ("second", "first"):
            with open(name, "w") as fifo:
                fifo.write("a\n")
        assert run.stdout.read() == b"2\ta\n"


def test_a_file_that_claims_to_be_empty_is_read(lakar):
    assert lakar("count", "-f", 1, "-e", "Name:", "/proc/self/status").rows == [(1, "Name:")]


def test_many_files_need_few_descriptors(lakar, write):
    files = [write(f"{i}.log", f"k={i % 2} pad={'x' * 1000}\n") for i in range(1500)]

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    assert lakar("top", "-j", 4, "-f", "k", *files, preexec_fn=limit).rows == [
        (750, "0"),
        (750, "1"),
    ]


def test_files_of_different_formats_are_counted_together(lakar, write):
    files = write("a", '{"path":"/a"}\n'), write("b", "n,path\n1,/a\n"), write("c", "path=/a\n")
    assert lakar("top", "-f", "path", *files).rows == [(3, "/a")]


def test_unreadable_inputs_are_named(lakar):
    os.mkdir("logs")
    assert "absent.log: No such file" in lakar.error("top", "absent.log")
    assert "logs: it is a directory" in lakar.error("top", "logs")


def test_records_are_read_up_to_the_limit_and_refused_beyond(lakar, write):
    longest = b"a " + b"x" * (32 * MIB - 2)
    assert lakar("top", "-f", 1, stdin=longest + b"\r\na\n").rows == [(2, "a")]
    message = lakar.error("top", "-f", 1, write("long", b"a\n\n" + longest + b"xx\n"))
    assert "line 3" in message and "32 MiB" in message
    assert "32 MiB" in lakar.error("top", "/dev/zero")


def test_peek_reads_only_the_start(lakar, write):
    cut = write("cut.gz", CODECS["gzip"](TEXT)[:-1000])
    assert lakar.json("peek", "-f", 1, cut)[0]["keys"][0] == {"key": "key0"}


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as CSV"),
        (b"7z\xbc\xaf\x27\x1c\x00\x04", "7z archive"),
        (b"\x28\xb5\x2f\xfd\x00\xa0\x11\x00\x00a\n", "--long"),  # a window of 1 GiB
    ],
)
def test_what_cannot_be_read_is_refused_with_a_way_out(lakar, start, words):
    assert words in lakar.error("top", stdin=start)


@pytest.mark.parametrize("size", [512, 65536, 65537, 40 << 20])
def test_the_hole_that_copytruncate_leaves_is_no_record(lakar, write, size):
    data = bytes(size) + b"a\n\0b\na\n"
    assert lakar("top", write("a.log", data)).rows == [(2, "a"), (1, "\\x00b")]


def test_a_few_nuls_at_the_start_belong_to_their_key(lakar):
    assert lakar("top", stdin=b"\0\0a\n").rows == [(1, "\\x00\\x00a")]
