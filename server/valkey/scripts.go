package valkey

import (
	"crypto/sha1"
	_ "embed"
	"fmt"
)

// The scripts are fixed, and take users' data only as arguments.
var (
	//go:embed scripts/chain.lua
	chainSource string
	//go:embed scripts/live.lua
	liveSource string
	//go:embed scripts/load.lua
	loadSource string
	//go:embed scripts/progress.lua
	progressSource string
	//go:embed scripts/row.lua
	rowSource string

	// scriptSources has each script by its digest.
	scriptSources = map[string]string{}

	chainScript     = script("", chainSource)
	loadScript      = script(" flags=no-writes", liveSource+loadSource)
	progressScript  = script(" flags=allow-oom", progressSource)
	writeRowScript  = script("", liveSource+rowSource)
	deleteRowScript = script(" flags=allow-oom", liveSource+rowSource)
)

// script returns the digest for EVALSHA. With the first line that it adds, a server that is full or
// read-only refuses the script before any of it has run.
func script(flags, body string) string {
	source := "#!lua" + flags + "\n" + body
	digest := fmt.Sprintf("%x", sha1.Sum([]byte(source)))
	scriptSources[digest] = source
	return digest
}
