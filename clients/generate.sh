#!/usr/bin/env bash
# Regenerates the committed stubs from proto/:  clients/generate.sh [go] [python] [typescript]
# Java's stubs are not committed: Maven generates them in every build.
# The plugins are pinned in go.mod, below, and in typescript/package-lock.json.
set -euo pipefail
cd "$(dirname "$0")/.."

# The stubs need a protobuf runtime at least as new as their generator, so an older generator suits
# more users. Keep it in step with the floor in python/pyproject.toml.
grpcio_tools=1.76.0

generate_go() {
  go tool buf generate
}

generate_python() {
  local venv=${INGOT_CI_CACHE:-$HOME/.cache/ingot-ci}/grpcio-tools-$grpcio_tools
  if ! "$venv/bin/python" -c 'import grpc_tools' 2>/dev/null; then
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet "grpcio-tools==$grpcio_tools"
  fi
  rm -f clients/python/src/ingot/v1/*_pb2.py{,i}
  "$venv/bin/python" -m grpc_tools.protoc -Iproto \
    --python_out=clients/python/src --pyi_out=clients/python/src proto/ingot/v1/*.proto
}

generate_typescript() {
  local plugin=clients/typescript/node_modules/.bin/protoc-gen-es
  [ -x $plugin ] || (cd clients/typescript && npm ci)
  go tool buf generate --template "
    version: v2
    clean: true
    plugins:
      - local: $plugin
        out: clients/typescript/src/gen
        opt: [target=ts, import_extension=js]"
}

[ $# -gt 0 ] || set -- go python typescript
for language; do
  case $language in
    go | python | typescript) "generate_$language" ;;
    *) echo "usage: clients/generate.sh [go] [python] [typescript]" >&2 && exit 2 ;;
  esac
done
