package rows

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/wire"
)

var schema = wire.Schemas{}.Of((&pb.ImportRowsRequest{}).ProtoReflect().Descriptor())

func table(count int) *pb.Columns {
	column := func(format string) *pb.Column {
		c := &pb.Column{Offsets: make([]byte, 4)}
		for i := range count {
			c.Data = fmt.Appendf(c.Data, format, i)
			c.Offsets = binary.LittleEndian.AppendUint32(c.Offsets, uint32(len(c.Data)))
		}
		return c
	}
	return &pb.Columns{RowCount: uint32(count), Keys: column("clé:%d"), Values: []*pb.Column{column("%d"), column("v%d")}}
}

func encode(t testing.TB, request *pb.ImportRowsRequest) []byte {
	data, err := proto.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// expectSound checks what a backend is promised about the rows that it is given.
func expectSound(t *testing.T, b *Batch) {
	for row := range b.Count {
		hasCell := false
		for i := range b.Values {
			_ = b.Values[i].Cell(row)
			hasCell = hasCell || !b.Values[i].IsNull(row)
		}
		good := !b.Keys.IsNull(row) && utf8.Valid(b.Keys.Cell(row)) && (hasCell || b.IsDelete(row)) &&
			(b.DeadlinesMs == nil || b.DeadlinesMs[row] >= 0 && b.DeadlinesMs[row] <= backend.MaxDeadlineMs)
		if pending := b.Outcomes[row] == backend.RowPending; pending && !good || !pending && b.Problem(row).Message == "" {
			t.Fatalf("row %d has outcome %d", row, b.Outcomes[row])
		}
	}
}

func FuzzColumnBatches(f *testing.F) {
	columns := table(3)
	f.Add(encode(f, &pb.ImportRowsRequest{Columns: columns}), false)
	columns.Keys.Validity, columns.Values[0].Validity, columns.Values[1].Validity = []byte{3}, []byte{1}, []byte{5}
	columns.Deletes, columns.KeyTtlsMs, columns.KeyDeadlinesMs = []byte{1}, make([]byte, 24), make([]byte, 24)
	f.Add(encode(f, &pb.ImportRowsRequest{Columns: columns}), true)
	var batch Batch
	f.Fuzz(func(t *testing.T, data []byte, versioned bool) {
		message := wire.Scan(schema, data)
		request, _, err := DecodeRequest(&message)
		if err == nil && request.GetColumns() != nil && CheckColumns(request.Columns, 2) == nil {
			batch.FillFromColumns(request.Columns, 0, &Rules{Fields: 2, Versioned: versioned, BaseMs: 1})
			expectSound(t, &batch)
		}
	})
}

// Rows read straight from their encoding match what the reference decoder reads.
func FuzzRows(f *testing.F) {
	var seed pb.ImportRowsRequest
	if err := protojson.Unmarshal([]byte(`{"rows":[{"key":"a","values":["1",""],"nulls":[1],"keyExpiry":{"ttl":"1s"}},
		{"key":"b","isDelete":true},{"binaryValues":["/w==","",""]},{"key":"","binaryValues":["/w==",""]}]}`), &seed); err != nil {
		f.Fatal(err)
	}
	f.Add(encode(f, &seed))
	var batch Batch
	f.Fuzz(func(t *testing.T, data []byte) {
		if wire.Scan(schema, data).Fault != nil || len(batch.FillFromRows(data, &Rules{Fields: 2, BaseMs: 1})) > 0 {
			return
		}
		expectSound(t, &batch)
		var reference pb.ImportRowsRequest
		if proto.Unmarshal(data, &reference) != nil {
			return
		}
		if batch.Count != len(reference.Rows) {
			t.Fatalf("read %d rows of %d", batch.Count, len(reference.Rows))
		}
		for i, row := range reference.Rows {
			if batch.Outcomes[i] != backend.RowPending {
				continue
			}
			same := string(batch.Keys.Cell(i)) == row.GetKey() && batch.IsDelete(i) == row.IsDelete
			for _, text := range row.Values {
				row.BinaryValues = append(row.BinaryValues, []byte(text))
			}
			for field, cell := range row.BinaryValues {
				same = same && bytes.Equal(batch.Values[field].Cell(i), cell) && batch.Values[field].IsNull(i) == slices.Contains(row.Nulls, uint32(field))
			}
			if !same {
				t.Fatalf("row %d is misread: %v", i, row)
			}
		}
	})
}

// forms gives, for each form, a function that takes a message of many rows from its bytes to a batch.
func forms(t testing.TB, count int) map[string]func() {
	columns, rules := table(count), &Rules{Fields: 2, BaseMs: 1, DeadlineMs: 2}
	asColumns, asRows := encode(t, &pb.ImportRowsRequest{Columns: columns}), encode(t, &pb.ImportRowsRequest{Rows: FromColumns(columns, false)})
	var batch Batch
	read := func(data []byte) {
		message := wire.Scan(schema, data)
		if request, hasRows, err := DecodeRequest(&message); hasRows {
			batch.FillFromRows(data, rules)
		} else if err == nil && CheckColumns(request.Columns, 2) == nil {
			batch.FillFromColumns(request.Columns, 0, rules)
		}
		if batch.Count != count || len(batch.problems) > 0 {
			t.Fatalf("read %d rows, with problems %v", batch.Count, batch.problems)
		}
	}
	return map[string]func(){"columns": func() { read(asColumns) }, "rows": func() { read(asRows) }}
}

func TestNoAllocationPerRow(t *testing.T) {
	for form, read := range forms(t, 10_000) {
		if allocations := testing.AllocsPerRun(5, read); allocations > 20 {
			t.Errorf("10,000 rows as %s take %v allocations", form, allocations)
		}
	}
}

func BenchmarkForms(b *testing.B) {
	const count = 20_000
	for form, read := range forms(b, count) {
		b.Run(form, func(b *testing.B) {
			for b.Loop() {
				read()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/row")
		})
	}
}
