"""What a user installs works outside the checkout. Needs `make deb` first."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LAKAR", ROOT / "build" / "lakar")).parent
EXAMPLE = ROOT / "examples" / "shards.c"
EXAMPLE_OUTPUT = "/: 3 to 3\n/cart: 2 to 2\n"


def shell(script, folder):
    return subprocess.check_output(["bash", "-euc", script], cwd=folder, text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    shell(f"cmake --install '{BUILD}' --prefix .", folder)
    return folder


def test_the_debs_command_runs_the_main_job(tmp_path):
    (package,) = BUILD.glob("lakar_*.deb")
    assert "libisal" in shell(f"dpkg-deb --field '{package}' Depends", tmp_path)
    script = f"""
        dpkg-deb --extract '{package}' root
        PATH=$PWD/root/usr/bin:$PATH
        printf 'a\\nb\\n' | lakar save -o web1.lk
        printf 'b\\n' | lakar save -o web2.lk
        lakar merge -o hour.lk web*.lk
        lakar top hour.lk"""
    assert shell(script, tmp_path) == "2\tb\n1\ta\n"


@pytest.mark.parametrize(("cc", "pkg_config"), [("", ""), ("-static", "--static")])
def test_a_program_builds_with_pkg_config(prefix, tmp_path, cc, pkg_config):
    (description,) = prefix.rglob("lakar.pc")
    script = f"""
        export PKG_CONFIG_PATH='{description.parent}' LD_LIBRARY_PATH='{description.parents[1]}'
        cc {cc} -Wall -Werror '{EXAMPLE}' $(pkg-config {pkg_config} --cflags --libs lakar)
        ./a.out"""
    assert shell(script, tmp_path) == EXAMPLE_OUTPUT


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_a_program_builds_with_cmake(prefix, tmp_path, way):
    commit = shell("git rev-parse HEAD", ROOT).strip()
    finding = {
        "find_package": f"find_package(lakar 0.1 REQUIRED PATHS {prefix} NO_DEFAULT_PATH)",
        "FetchContent": f"""include(FetchContent)
            FetchContent_Declare(lakar GIT_REPOSITORY file://{ROOT} GIT_TAG {commit})
            FetchContent_MakeAvailable(lakar)""",
    }
    shutil.copy(EXAMPLE, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(user C)
        {finding[way]}
        foreach(library lakar static)
          add_executable(with_${{library}} shards.c)
          target_link_libraries(with_${{library}} lakar::${{library}})
        endforeach()""")
    script = "(cmake -B b && cmake --build b -j2) >&2; b/with_lakar; b/with_static"
    assert shell(script, tmp_path) == EXAMPLE_OUTPUT * 2


def test_the_man_page_renders_without_warnings(prefix):
    text = shell("groff -man -ww -Tascii -P-cbou share/man/man1/lakar.1 2>&1", prefix)
    assert "--epsilon X" in text
    assert "warning" not in text


def test_zsh_and_fish_accept_their_completions(prefix):
    shell("zsh -n share/zsh/vendor-completions/_lakar", prefix)
    script = "source share/fish/vendor_completions.d/lakar.fish; complete -C 'lakar top --eps'"
    assert shell(f'fish --no-config -c "{script}"', prefix).startswith("--epsilon\t")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_into_a_clean_environment(tmp_path, source):
    url = f"git+file://{ROOT}"
    install = {
        "wheel": f"pip wheel -q '{url}' && pip install -q *.whl",
        "git": f"pip install -q '{url}'",
    }
    script = f"""
        python3 -m venv clean
        . clean/bin/activate
        ({install[source]}) >&2
        python -c 'import lakar; s = lakar.Summary(); s.update(["a", "b", "a"]); s.save("s.lk")'
        '{BUILD}/lakar' top s.lk"""
    assert shell(script, tmp_path) == "2\ta\n1\tb\n"
