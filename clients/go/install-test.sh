#!/usr/bin/env bash
# Fetches the committed module from a local git URL, as a user of a private mirror would. Then builds the
# ingot binary and a program outside the checkout, imports rows and reads them back.
set -euo pipefail

module=github.com/ingotdb/ingot
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
server=
cleanup() {
	if [[ -n $server ]]; then kill "$server" && wait "$server" || true; fi
	GOMODCACHE=$work/modules go clean -modcache
	rm -rf "$work"
}
trap cleanup EXIT

git init --quiet --bare --initial-branch=main "$work/ingot.git"
git -C "$work/ingot.git" fetch --quiet --update-shallow "$checkout" HEAD:main
git config --file "$work/gitconfig" "url.file://$work/ingot.git.insteadOf" "https://$module"
# A module cache of its own keeps this revision out of the user's, which still supplies the dependencies.
GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
export GOPROXY GOMODCACHE=$work/modules GOBIN=$work/bin GONOPROXY=$module GONOSUMDB='*' GOFLAGS=-trimpath GOWORK=off
export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_ALLOW_PROTOCOL=file

mkdir "$work/program"
cd "$work/program"
go install "$module/cmd/ingot@main"
cat >main.go <<'GO'
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	ingot "github.com/ingotdb/ingot/clients/go"
)

func main() {
	ctx := context.Background()
	client, err := ingot.Dial(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	add := func(importer *ingot.Importer) error { return importer.Add("user:1", "alice", "30") }
	if _, err := client.Import(ctx, ingot.ImportOptions{Fields: []string{"name", "age"}}, add); err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.HGetAll(ctx, "user:1"))
}
GO
go mod init example.com/program
go get "$module/clients/go@main"
go build -o program .

"$GOBIN/ingot" serve --listen 127.0.0.1:0 --data "$work/data" 2>"$work/log" &
server=$!
for _ in {1..300}; do
	addr=$(sed -n 's/.*msg=serving address=\([^ ]*\).*/\1/p' "$work/log")
	[[ -z $addr ]] || break
	sleep 0.1
done
[[ -n $addr ]] || { cat "$work/log" >&2; exit 1; }

diff <(./program "$addr") - <<<'map[age:30 name:alice] <nil>'
printf 'id,name,age\n2,bob,25\n' >users.csv
"$GOBIN/ingot" import users.csv --key 'user:{id}' --exclude id --addr "$addr"
diff <("$GOBIN/ingot" export --match user:2 --addr "$addr") - <<<$'_key,name,age\nuser:2,bob,25'
echo "the Go client and the ingot binary install and work"
