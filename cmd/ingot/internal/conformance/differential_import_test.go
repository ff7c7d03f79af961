package conformance

import (
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// importRows sends a few rows in any mode and form, and spells them out for Redis.
func (d *differential) importRows() {
	d.seen["import"]++
	fields := d.g.shape()
	mode := pick(d.g, pb.ImportMode_IMPORT_MODE_REPLACE, pb.ImportMode_IMPORT_MODE_REPLACE,
		pb.ImportMode_IMPORT_MODE_MERGE, pb.ImportMode_IMPORT_MODE_INSERT)
	request := &pb.ImportRowsRequest{Options: &pb.ImportOptions{Mode: mode, MaxRejects: -1}, Prepare: &pb.Prepare{Fields: fields}}
	want := map[string]uint64{"written": 0, "skipped": 0, "deleted": 0, "rejected": 0}
	var keys []string
	d.g.repeat(10, func() {
		row := d.g.row(len(fields))
		row.IsDelete = mode != pb.ImportMode_IMPORT_MODE_INSERT && d.g.oneIn(15)
		request.Rows, keys = append(request.Rows, row), append(keys, row.GetKey())
		want[d.importIntoRedis(mode, fields, row)]++
		d.remember(plain(mode.String(), row.GetKey(), row.String()))
	})
	if d.g.oneIn(2) {
		request.Rows, request.Columns = nil, asColumns(request.Rows)
	}
	got, err := d.importAll(request)
	d.check(err)
	d.equal("summary", map[string]uint64{
		"written": got.GetWritten(), "skipped": got.GetSkipped(), "deleted": got.GetDeleted(), "rejected": got.GetRejected(),
	}, want)
	for _, key := range keys {
		if encoding, exists := d.do("OBJECT", "ENCODING", key).(shell.Bulk); exists && d.target.embedded {
			d.noteEncoding(key, string(encoding), "import")
		}
	}
}

func (g *generator) row(width int) *pb.Row {
	row := &pb.Row{Key: new(g.key(hashKeys))}
	for i := range width {
		if g.oneIn(8) {
			row.Nulls, row.BinaryValues = append(row.Nulls, uint32(i)), append(row.BinaryValues, nil)
		} else {
			row.BinaryValues = append(row.BinaryValues, []byte(g.value()))
		}
	}
	if g.oneIn(4) {
		row.KeyExpiry = &pb.Expiry{Kind: &pb.Expiry_At{At: timestamppb.New(time.UnixMilli(farFutureMs + g.Int64N(2000)))}}
	}
	return row
}

// importIntoRedis does by plain commands what a row should do, and names the counter that it adds to.
func (d *differential) importIntoRedis(mode pb.ImportMode, fields []string, row *pb.Row) string {
	key := row.GetKey()
	switch holds := d.redis.do("TYPE", key); {
	case holds == shell.Status("string"), len(row.Nulls) == len(fields) && !row.IsDelete:
		return "rejected"
	case row.IsDelete:
		d.redis.do("DEL", key)
		return "deleted"
	case mode == pb.ImportMode_IMPORT_MODE_INSERT && holds != shell.Status("none"):
		return "skipped"
	case mode == pb.ImportMode_IMPORT_MODE_REPLACE:
		d.redis.do("DEL", key)
	}
	words := []string{"HSET", key}
	for i, field := range fields {
		if !slices.Contains(row.Nulls, uint32(i)) {
			words = append(words, field, string(row.BinaryValues[i]))
		}
	}
	if d.redis.do(words...); row.KeyExpiry != nil {
		d.redis.do("PEXPIREAT", key, strconv.FormatInt(row.KeyExpiry.GetAt().AsTime().UnixMilli(), 10))
	}
	return "written"
}

func asColumns(rows []*pb.Row) *pb.Columns {
	bitmapBytes := (len(rows) + 7) / 8
	column := func(cell func(*pb.Row) (data []byte, present bool)) *pb.Column {
		var cells ingot.Column
		validity := make([]byte, bitmapBytes)
		for i, row := range rows {
			data, present := cell(row)
			if cells.Append(data); present {
				validity[i/8] |= 1 << (i % 8)
			}
		}
		return &pb.Column{Data: cells.Data, Offsets: cells.Offsets, Validity: validity}
	}
	columns := &pb.Columns{
		RowCount: uint32(len(rows)),
		Keys:     column(func(row *pb.Row) ([]byte, bool) { return []byte(row.GetKey()), true }),
		Deletes:  column(func(row *pb.Row) ([]byte, bool) { return nil, row.IsDelete }).Validity,
	}
	for i := range rows[0].BinaryValues {
		columns.Values = append(columns.Values, column(func(row *pb.Row) ([]byte, bool) {
			return row.BinaryValues[i], !slices.Contains(row.Nulls, uint32(i))
		}))
	}
	for _, row := range rows {
		deadlineMs := row.GetKeyExpiry().GetAt().AsTime().UnixMilli() // 0 without one
		columns.KeyDeadlinesMs = binary.LittleEndian.AppendUint64(columns.KeyDeadlinesMs, uint64(deadlineMs))
	}
	return columns
}
