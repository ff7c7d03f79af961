// Package killtest kills a real `ingot serve` under load, and checks through gRPC what comes back.
//
//	go test ./cmd/ingot/internal/killtest -kills 200 -seed 1 -v
package killtest
