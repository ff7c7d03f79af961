package backend

import "time"

// The limits of the API, the same for every backend.
const (
	MaxNameBytes       = 64 << 10
	MaxStringBytes     = 512 << 20
	MaxMessageBytes    = 64 << 20
	MaxFields          = 16_384
	MaxOperations      = 100_000
	MaxExpressionDepth = 32
	MaxExpressionKeys  = 10_000
	MaxDeadlineMs      = 1<<46 - 1
	MaxImportIDs       = 10_000
	ImportIDLifetime   = 7 * 24 * time.Hour
)

// The sizes of pages, which suit clients with gRPC's stock 4 MiB limit.
const (
	PageBytes        = 1 << 20
	PageBits         = 200_000
	DefaultScanCount = 1000
)
