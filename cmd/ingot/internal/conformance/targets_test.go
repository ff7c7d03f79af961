package conformance

import (
	"testing"

	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

// target is a way to run `ingot serve`.
type target struct {
	name string
	// start starts whatever the server needs, and returns the flags of `ingot serve`.
	start func(t *testing.T) []string
	// differences names the cases that the target is known not to pass, each with the reason.
	differences map[string]string
	// embedded means that the data is in Ingot's own engine, whose encodings can be checked.
	embedded bool
	// expiryLags means that expired fields still count until a sweep removes them.
	expiryLags bool
}

var targets = []target{
	{name: "embedded", start: func(*testing.T) []string { return nil }, embedded: true},
	{
		name: "redis",
		start: func(t *testing.T) []string {
			return []string{"--backend", valkeytest.Start(t, valkeytest.Redis, "--hz", "100").URL()}
		},
		expiryLags: true,
	},
	{
		name: "valkey-cluster",
		start: func(t *testing.T) []string {
			return []string{"--backend", valkeytest.StartCluster(t, valkeytest.Valkey, "--hz", "100").URL()}
		},
		expiryLags: true,
	},
}
