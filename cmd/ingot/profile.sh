#!/usr/bin/env bash
# Records default.pgo, the profile by which Go decides what to inline in the server. It is worth about a
# twentieth of the time of imports and writes. A stale one is harmless, and only gains less.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
address=127.0.0.1:16060
go build -pgo=off -trimpath -o "$scratch" ./cmd/ingot ./cmd/ingot-bench

# The servers come and go, one at a time, so the profile is taken a second at a time.
for ((i = 0; ; i++)); do
  curl --silent --fail --remove-on-error --output "$scratch/$i.prof" "$address/debug/pprof/profile?seconds=1" || sleep 0.05
done &
trap 'kill $!; rm -rf "$scratch"' EXIT
"$scratch/ingot-bench" --ingot "$scratch/ingot" --serve-flag=--pprof-listen=$address --only ingot --no-context --runs 2 --settle 0s \
  calls import untuned/second-load untuned/row-per-message untuned/1000-rows-per-message
go tool pprof -proto -output cmd/ingot/default.pgo "$scratch"/*.prof
