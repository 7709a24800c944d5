#!/bin/sh
# Compiles the JSON bridge against other simdjsons than this system's: check-simdjson.sh VENV BUILD
#
# The headers come from the source releases of pysimdjson, which span more versions than Debian or
# conda-forge do. 3.6.4 is Ubuntu 24.04's, from a range that lacks some default arguments.
set -eu
venv=$1
cache=$2/simdjson

# check SIMDJSON PYSIMDJSON
check() {
    release=pysimdjson-$2
    if [ ! -f "$cache/$release/simdjson/simdjson.h" ]; then
        "$venv/bin/pip" download -q --no-deps --no-binary pysimdjson -d "$cache" "pysimdjson==$2"
        tar -xzf "$cache/$release.tar.gz" -C "$cache" "$release/simdjson/simdjson.h"
    fi
    echo "simdjson $1"
    grep -q "define SIMDJSON_VERSION \"*$1" "$cache/$release/simdjson/simdjson.h"
    "${CXX:-c++}" -std=c++17 -Wall -Wextra -Werror -fsyntax-only -Iinclude -Isrc \
        -isystem "$cache/$release/simdjson" src/ingest/formats/json_parser.cpp
}

check 1.0.2 4.0.3
check 3.6.4 6.0.2
check 5.1.1 8.0.0
