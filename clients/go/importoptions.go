package ingot

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// ImportMode is what a row does to a hash that exists.
type ImportMode = pb.ImportMode

// The import modes.
const (
	// Replace replaces the hash and clears its deadlines. It is the default.
	Replace = pb.ImportMode_IMPORT_MODE_REPLACE
	// Merge overwrites the row's fields and leaves the others, and those of null cells, alone.
	Merge = pb.ImportMode_IMPORT_MODE_MERGE
	// Insert skips the row.
	Insert = pb.ImportMode_IMPORT_MODE_INSERT
)

// NoLimit is the MaxRejects that leaves out any number of bad rows.
const NoLimit = -1

// ImportOptions configures an [Importer].
//
// The callbacks run one at a time on a goroutine of the importer's, and must not call its methods.
// An error from one ends the import with that error.
type ImportOptions struct {
	// Fields names the values of each row. It may be left to [Importer.SetFields].
	Fields []string
	Mode   ImportMode
	// KeyExpiry is a [TTL] or an [At] for rows without their own.
	KeyExpiry Expiry
	FieldTTLs map[string]time.Duration
	// VersionField names an integer field. A row applies only if its own is not lower than the stored one.
	VersionField string
	// MaxRejects is how many bad rows to leave out before failing, or [NoLimit].
	MaxRejects int64

	// ID makes the server record progress, so that the import outlives a broken connection or a
	// restart of the server. An ID that exists is refused unless Resume is set.
	ID string
	// Resume continues the import with this ID, if there is one. Either add every row again, and
	// those it has covered are passed over, or set FirstRow to the NextRow of [Client.GetImport].
	Resume bool
	// Restart ends and forgets any import with this ID, and begins again.
	Restart bool
	// FirstRow is the number of the first row added.
	FirstRow uint64
	// SourceFingerprint identifies the source, so that another cannot resume under this ID.
	SourceFingerprint string
	// ReconnectFor is how long an import with an ID keeps trying without progress. The default is a minute.
	ReconnectFor time.Duration

	// Linger is how long a row may wait for its batch to fill. The default is 50 ms.
	Linger time.Duration
	// MaxPendingBytes bounds the rows that are not yet durable: past it, adding waits. The default is 32 MiB.
	MaxPendingBytes int

	// OnReject is told of each bad row once, in order, and before OnProgress or Flush passes it.
	OnReject func(Reject) error
	// OnProgress is given the account whenever the server answers.
	OnProgress func(ImportSummary) error
	// OnReconnect is told why the connection broke, once for each outage.
	OnReconnect func(error)
}

func (o *ImportOptions) proto() (*pb.ImportOptions, error) {
	options := &pb.ImportOptions{
		Mode: o.Mode, KeyExpiry: o.KeyExpiry.proto, MaxRejects: o.MaxRejects,
		ImportId: o.ID, Resume: o.Resume, Restart: o.Restart, FirstRow: o.FirstRow, SourceFingerprint: o.SourceFingerprint,
	}
	if o.VersionField != "" {
		options.VersionField = new(o.VersionField)
	}
	fields := slices.Sorted(maps.Keys(o.FieldTTLs))
	for _, field := range fields {
		options.FieldTtls = append(options.FieldTtls, &pb.FieldTtl{Field: &field, Ttl: durationpb.New(o.FieldTTLs[field])})
	}
	return options, checkNames(append(fields, o.VersionField, o.ID, o.SourceFingerprint)...)
}
