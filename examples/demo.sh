#!/bin/sh
# Generates an access log, splits it among four servers, merges their sketches and asks.
set -eu
build=$(cd "${1:-build}" && pwd)
PATH=$build:$PATH
mkdir -p "$build/demo"
cd "$build/demo"

show() {
    printf '\n$ %s\n' "$*"
    sh -c "$*"
}

show "generate --lines 1e6 --paths 1e6 >access.log"
show "split -n l/4 -d -a 1 --additional-suffix .log access.log web"
for server in web0 web1 web2 web3; do
    show "lakar save -f path -o $server.lk $server.log"
done
show "lakar merge -o day.lk web*.lk"
show "du -h access.log day.lk"
show "lakar distinct day.lk"
show "lakar count -e /favicon.ico day.lk"
show "lakar top day.lk"
