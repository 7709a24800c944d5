"""Builds lakar and its peers as shared objects. Peers come from package registries, once."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

from harness import note

SOURCES = Path(__file__).resolve().with_name("library")
BOOST = "libboost-headers=1.91"
# The last source release on PyPI that carries the C++ headers. Later ones clone them from GitHub.
DATASKETCHES = "4.1.0"


class BuildError(Exception):
    pass


def run(*command: str | Path, **environment: str) -> None:
    if not shutil.which(command[0]):
        raise BuildError(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        lines = (done.stdout + done.stderr).splitlines()
        errors = [line.strip() for line in lines if "error" in line.lower()] or lines
        raise BuildError(f"{Path(command[0]).name} failed: {' '.join(errors[:3])}")


def build_lakar(folder: Path, source: Path = SOURCES.parent.parent) -> Path:
    run("cmake", "-S", source, "-B", folder, "-DLAKAR_BENCH=ON", "-DLAKAR_COMMAND=OFF")
    run("cmake", "--build", folder, "--target", "library_driver", "-j", str(os.cpu_count() or 1))
    return folder / "bench" / "library_driver.so"


def compile_peer(name: str, output: Path, *flags: str) -> None:
    options = ["-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-shared", "-fPIC"]
    # Without this, a shared object may not inline its own functions.
    options += ["-fvisibility=hidden", "-fno-semantic-interposition"]
    include = f"-I{SOURCES.parent.parent / 'include'}"
    source = SOURCES / "peers" / f"{name}.cpp"
    run(os.environ.get("CXX", "c++"), *options, include, source, "-o", output, *flags)


def build_xxhash(cache: Path, output: Path) -> None:
    compile_peer("xxhash", output)


def build_libbloom(cache: Path, output: Path) -> None:
    compile_peer("libbloom", output, "-lbloom")


def build_boost(cache: Path, output: Path) -> None:
    prefix = cache / "boost"
    if not (prefix / "include" / "boost" / "bloom.hpp").exists():
        run("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", BOOST)
    compile_peer("boost", output, f"-I{prefix / 'include'}")


def build_datasketches(cache: Path, output: Path) -> None:
    headers = cache / f"datasketches-{DATASKETCHES}"
    if not headers.exists():
        download = ["download", "--no-deps", "--no-binary=datasketches", f"--dest={cache}"]
        run(sys.executable, "-m", "pip", *download, f"datasketches=={DATASKETCHES}")
        with tarfile.open(f"{headers}.tar.gz") as archive:
            headers.mkdir()
            for member in archive:
                if "/include/" in member.name and (source := archive.extractfile(member)):
                    (headers / Path(member.name).name).write_bytes(source.read())
    compile_peer("datasketches", output, f"-I{headers}")


def build_crates(cache: Path, output: Path) -> None:
    manifest, target = SOURCES / "crates" / "Cargo.toml", cache / "cargo"
    build = ["build", "--release", "--locked", f"--manifest-path={manifest}"]
    run("cargo", *build, f"--target-dir={target}", RUSTFLAGS="-C target-cpu=native")
    shutil.copy(target / "release" / "libcrates.so", output)


# What each builder provides, and what it needs.
BUILDERS: dict[Callable[[Path, Path], None], tuple[str, str]] = {
    build_xxhash: ("XXH3", "a C++20 compiler"),
    build_datasketches: ("DataSketches C++", "pip and a C++20 compiler"),
    build_boost: ("Boost.Bloom", "micromamba and a C++20 compiler"),
    build_libbloom: ("libbloom", "libbloom-dev and a C++20 compiler"),
    build_crates: ("the Rust crates", "cargo"),
}


def sources_digest() -> str:
    """Changes whenever a peer would be built differently."""
    patterns = ["contender.h", "peers/*", "crates/Cargo.*", "crates/src/*"]
    files = [Path(__file__), *sorted(file for p in patterns for file in SOURCES.glob(p))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def build_peers(cache: Path) -> tuple[list[Path], list[str]]:
    """The shared objects, and a sentence for each peer that could not be had."""
    folder = cache / sources_digest()
    folder.mkdir(parents=True, exist_ok=True)
    built, missing = [], []
    for build, (name, needs) in BUILDERS.items():
        output = folder / f"{build.__name__.removeprefix('build_')}.so"
        try:
            if not output.exists():
                note(f"building {name}")
                build(cache, output)
            built.append(output)
        except BuildError as error:
            missing.append(f"Left out: {name}, for which you need {needs} ({error}).")
    return built, missing
