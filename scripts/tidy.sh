#!/bin/sh
# Runs clang-tidy on every C file and on the JSON bridge: tidy.sh VENV BUILD JOBS
set -eu
python_headers=$("$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
flags="-Wall -Wextra -D_GNU_SOURCE -Iinclude -Isrc -Ipython/extension -I$2/src -Itests/c -isystem $python_headers"
c_flags="$flags -std=c11 -DLAKAR_VERSION=\\\"0\\\""

# One line of arguments for each run. Kernels are checked as each is compiled.
{
    git ls-files 'src/*.cpp' | sed "s|\$| -- $flags -std=c++17|"
    git ls-files '*.c' | sed "s|\$| -- $c_flags -DKERNEL=portable|"
    git ls-files '*/kernel.c' '*/formats/split.c' | sed "s|\$| -- $c_flags -DKERNEL=avx2 -march=haswell|"
} | xargs -L 1 -P "$3" clang-tidy --quiet
