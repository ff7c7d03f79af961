# What the scripts python, typescript and java share. They source it, and run from any directory.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export INGOT_CI_CACHE=${INGOT_CI_CACHE:-$HOME/.cache/ingot-ci}
scratch=$(mktemp -d)
trap '[ -z "${server_pid:-}" ] || { kill "$server_pid" && wait "$server_pid"; } || true; rm -rf "$scratch"' EXIT

if [ -z "${INGOT_BINARY:-}" ]; then
  export INGOT_BINARY=$scratch/ingot
  go build -C "$root" -o "$INGOT_BINARY" ./cmd/ingot
fi

# from_conda NAME PACKAGE... installs tools that the machine lacks, and puts them on PATH.
from_conda() {
  local prefix=$INGOT_CI_CACHE/$1
  shift
  [ -d "$prefix/bin" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
  export PATH=$prefix/bin:$PATH
}

# The tests make their certificates with it.
command -v openssl >/dev/null || from_conda openssl openssl

# check_stubs LANGUAGE DIRECTORY fails unless the stubs there are what proto/ gives.
check_stubs() {
  cp -R "$root/$2" "$scratch/stubs"
  "$root/clients/generate.sh" "$1"
  if ! diff -r --exclude __pycache__ "$scratch/stubs" "$root/$2"; then
    echo "The $1 stubs were out of date. Commit what clients/generate.sh has just written." >&2
    return 1
  fi
}

# start_server sets $address to that of an empty server, which lasts until the script ends.
start_server() {
  "$INGOT_BINARY" serve --listen 127.0.0.1:0 --data "$scratch/data" 2>"$scratch/server.log" &
  server_pid=$!
  for _ in $(seq 300); do
    sleep 0.1
    address=$(sed -n 's/.*msg=serving address=\([^ ]*\).*/\1/p' "$scratch/server.log")
    [ -z "$address" ] || return 0
  done
  cat "$scratch/server.log" >&2
  return 1
}

# first_example LANGUAGE prints the first example in this directory's README, aimed at $address.
first_example() {
  awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside && $0 == "```" { exit } inside' README.md |
    sed "s/127.0.0.1:7379/$address/"
}

# expect_alice COMMAND... runs that example, which imports rows and prints a name that it reads back.
expect_alice() {
  local printed
  printed=$(cd "$scratch" && "$@")
  [ "$printed" = alice ] || { echo "The installed package printed '$printed', not 'alice'." >&2 && return 1; }
  "$INGOT_BINARY" shell --addr "$address" FLUSHALL >/dev/null
  echo "The installed package imported rows and read them back."
}
