package load

import (
	"maps"
	"slices"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// RowOptions says how rows become hashes.
type RowOptions struct {
	Source
	// Fields are the only columns to store, or else Exclude are those to leave out.
	Fields, Exclude []string
	// Set gives every row these fields too.
	Set map[string]string
	// Delete makes each row delete its key.
	Delete       bool
	Mode         ingot.ImportMode
	TTL          time.Duration
	FieldTTLs    map[string]time.Duration
	VersionField string
	// ID replaces the one that follows from Paths and Key.
	ID     string
	Resume bool
	// RowsPerSecond caps the rate, unless it is 0.
	RowsPerSecond int
	ReconnectFor  time.Duration
}

// governedFields are those that the server's options name.
func (o *RowOptions) governedFields() []string {
	fields := slices.Sorted(maps.Keys(o.FieldTTLs))
	if o.VersionField != "" && !slices.Contains(fields, o.VersionField) {
		fields = append(fields, o.VersionField)
	}
	return fields
}

// RowAccount is what became of every row. After a resume it covers the earlier runs too.
type RowAccount struct {
	// Rows is the sum of the next four, and the number of rows that are dealt with and durable.
	Rows uint64 `json:"rows"`
	// Written are, in a dry run, the rows that would be sent to be written.
	Written  uint64 `json:"written"`
	Skipped  uint64 `json:"skipped"`
	Deleted  uint64 `json:"deleted"`
	Rejected uint64 `json:"rejected"`
	// PassedOver are those of Rows that earlier runs dealt with.
	PassedOver uint64 `json:"passedOver"`
	// RepeatedKeys are the rows read whose key an earlier row had.
	RepeatedKeys uint64 `json:"repeatedKeys"`
	ImportID     string `json:"importId,omitempty"`
	// CanResume says that the import stopped early, and that Resume would carry it on.
	CanResume bool `json:"-"`
}
