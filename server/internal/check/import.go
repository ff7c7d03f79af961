package check

import (
	"math"
	"slices"
	"time"
	"unicode/utf8"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const maxIDBytes = 256

// ImportOptions checks the options of an import stream.
func ImportOptions(options *pb.ImportOptions, now func() time.Time) error {
	c := checker{now: now}
	if options.KeyExpiry != nil {
		c.deadline("key_expiry", options.KeyExpiry, positive)
	}
	var fields []string
	for _, field := range options.FieldTtls {
		c.require("the field of each of field_ttls", field.Field != nil)
		c.ttl("field_ttls", field.Ttl, positive)
		if field.Ttl.AsDuration() == math.MaxInt64 {
			c.badExpiry("the ttl of field_ttls is past the limit of 292 years")
		}
		fields = append(fields, field.GetField())
	}
	c.fieldSet(fields)
	if options.MaxRejects < -1 {
		c.invalid("max_rejects is %d: give a count, or -1 for no limit", options.MaxRejects)
	}
	c.atMost("bytes in import_id", len(options.ImportId), maxIDBytes)
	c.atMost("bytes in source_fingerprint", len(options.SourceFingerprint), maxIDBytes)
	c.notBoth("resume", "restart", options.Resume && options.Restart)
	if options.Resume || options.Restart {
		c.require("with resume or restart, import_id", options.ImportId != "")
	}
	if options.FirstRow > math.MaxInt64 {
		c.exceeded("first_row is past the limit of 2^63-1")
	}
	return c.err
}

// Prepare checks the field names of an import.
func Prepare(prepare *pb.Prepare) error {
	var c checker
	c.notEmpty("prepare.fields", len(prepare.Fields))
	c.fieldSet(prepare.Fields)
	return c.err
}

// FieldsOfOptions checks that each field that the options name is prepared.
func FieldsOfOptions(options *pb.ImportOptions, prepare *pb.Prepare) error {
	var c checker
	prepared := slices.Sorted(slices.Values(prepare.Fields))
	need := func(option, field string) {
		if _, found := slices.BinarySearch(prepared, field); !found {
			c.invalid("%s names the field %s, which the stream's first prepare lacks", option, backend.Quote(field))
		}
	}
	if options.VersionField != nil {
		need("version_field", *options.VersionField)
	}
	for _, ttl := range options.FieldTtls {
		need("field_ttls", ttl.GetField())
	}
	return c.err
}

// GetImport checks a request for an import's progress.
func GetImport(request *pb.GetImportRequest) error {
	var c checker
	c.require("import_id", request.ImportId != "")
	c.atMost("bytes in import_id", len(request.ImportId), maxIDBytes)
	return c.err
}

// ExportRows checks a request to export hashes.
func ExportRows(request *pb.ExportRowsRequest) error {
	var c checker
	c.fieldSet(request.Fields)
	return c.err
}

// DumpEntry checks a whole entry. Of fields that share a name, which a scan of a changing hash can
// give, it keeps the last.
func DumpEntry(entry *pb.DumpEntry) error {
	var c checker
	c.dumpName("its name", entry.Key)
	c.dumpDeadline(entry.DeadlineMs)
	c.require("a value", entry.Value != nil)
	if hash := entry.GetHash(); hash != nil {
		c.notEmpty("a hash", len(hash.Fields))
		for _, field := range hash.Fields {
			c.dumpName("a field's name", field.Name)
			c.dumpDeadline(field.DeadlineMs)
		}
		hash.Fields = distinctFields(hash.Fields)
	}
	if c.err != nil {
		return backend.Errorf(backend.Describe(c.err).Reason, "key %s: %v", backend.Quote(string(entry.Key)), c.err)
	}
	return nil
}

func (c *checker) dumpName(what string, name []byte) {
	if len(name) > backend.MaxNameBytes {
		c.exceeded("%s has %d bytes, and the limit is 64 KiB", what, len(name))
	} else if !utf8.Valid(name) {
		c.invalid("%s is not valid UTF-8", what)
	}
}

func (c *checker) dumpDeadline(deadlineMs int64) {
	if deadlineMs < 0 || deadlineMs > backend.MaxDeadlineMs {
		c.badExpiry("deadline_ms %d is not between 0 and 2^46-1", deadlineMs)
	}
}

func distinctFields(fields []*pb.DumpField) []*pb.DumpField {
	const few = 16 // up to here, comparing every pair beats a map
	var places map[string]int
	if len(fields) > few {
		places = make(map[string]int, len(fields))
	}
	distinct := fields[:0]
	for _, field := range fields {
		place, repeated := places[string(field.Name)]
		if places == nil {
			place = slices.IndexFunc(distinct, func(other *pb.DumpField) bool { return string(other.Name) == string(field.Name) })
			repeated = place >= 0
		} else if !repeated {
			places[string(field.Name)] = len(distinct)
		}
		if repeated {
			distinct[place] = field
		} else {
			distinct = append(distinct, field)
		}
	}
	return distinct
}
