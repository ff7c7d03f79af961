package conformance

import (
	"runtime"
	"testing"

	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

// startRedis runs the Redis whose answers count as the truth.
func startRedis(t *testing.T) *valkeytest.Node {
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis's floats differ by processor, and Ingot follows x86-64")
	}
	return valkeytest.Start(t, valkeytest.Redis)
}
