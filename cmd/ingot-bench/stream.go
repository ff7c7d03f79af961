package main

import (
	"iter"
	"slices"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// importRows sends ready-made messages on one ImportRows stream, for what the command line cannot
// ask for, and gives the rows a second.
func (s *server) importRows(t table, options *pb.ImportOptions, messages iter.Seq[*pb.ImportRowsRequest]) float64 {
	return float64(t.rows) / seconds(func() {
		stream := must(pb.NewImportServiceClient(s.conn).ImportRows(s.b.ctx))
		checkSend(stream.Send(&pb.ImportRowsRequest{Options: options, Prepare: &pb.Prepare{Fields: t.fields}}))
		for message := range messages {
			checkSend(stream.Send(message))
		}
		expect("rows written", must(stream.CloseAndRecv()).GetWritten(), uint64(t.rows))
	})
}

// columnMessages packs a table without nulls into messages of about 1 MiB.
func (t table) columnMessages() iter.Seq[*pb.ImportRowsRequest] {
	var messages []*pb.ImportRowsRequest
	var r row
	for i, end := t.first, t.first+t.rows; i < end; {
		var keys ingot.Column
		values := make([]ingot.Column, len(t.fields))
		for size := 0; size < 1_000_000 && i < end; i++ {
			t.read(&r, i)
			keys.Data = append(keys.Data, t.keyPrefix...)
			keys.Append(r.id())
			for field := range values {
				values[field].Append(r.cell(field))
			}
			size += len(t.keyPrefix) + len(r.data) + 4*len(r.ends)
		}
		columns := &pb.Columns{RowCount: uint32(keys.Len()), Keys: &pb.Column{Data: keys.Data, Offsets: keys.Offsets}}
		for _, column := range values {
			columns.Values = append(columns.Values, &pb.Column{Data: column.Data, Offsets: column.Offsets})
		}
		messages = append(messages, &pb.ImportRowsRequest{Columns: columns})
	}
	return slices.Values(messages)
}

// textRows gives a table without nulls as a program would hold it: each row's key, then its values.
func (t table) textRows() [][]string {
	rows := make([][]string, t.rows)
	cells := make([]string, 0, t.rows*(1+len(t.fields)))
	var r row
	for i := range rows {
		t.read(&r, t.first+i)
		text, start, first := t.keyPrefix+string(r.data), 0, len(cells)
		for _, end := range r.ends {
			end += len(t.keyPrefix)
			cells, start = append(cells, text[start:end]), end
		}
		rows[i] = cells[first:]
	}
	return rows
}

// rowMessages sends a table without nulls in the easy form, so many rows to a message.
func (t table) rowMessages(rowsEach int) iter.Seq[*pb.ImportRowsRequest] {
	var messages []*pb.ImportRowsRequest
	for rows := range slices.Chunk(t.textRows(), rowsEach) {
		message := &pb.ImportRowsRequest{}
		for _, cells := range rows {
			message.Rows = append(message.Rows, &pb.Row{Key: &cells[0], Values: cells[1:]})
		}
		messages = append(messages, message)
	}
	return slices.Values(messages)
}
