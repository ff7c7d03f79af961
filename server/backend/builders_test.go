package backend

import (
	"slices"
	"testing"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func TestARowIsTextOnlyIfEachCellIs(t *testing.T) {
	rows := []struct {
		cells  []string
		isText bool
	}{
		{[]string{"é", "", "日本"}, true},
		{[]string{"\xc3", "", "\xa9"}, false}, // joined, these are é
		{[]string{"", "", ""}, true},
		{[]string{"a", "b\xc3", "c"}, false},
		{[]string{"a", "b", "c"}, true},
	}
	var reply pb.GetRowsResponse
	builder := NewRowsBuilder(nil, &pb.GetRowsRequest{Keys: make([]string, len(rows))}, &reply)
	for _, row := range rows {
		builder.Add(true, [][]byte{[]byte(row.cells[0]), []byte(row.cells[1]), []byte(row.cells[2])})
	}
	builder.Finish()
	for i, want := range rows {
		got := slices.Clone(reply.Rows[i].Values)
		for _, cell := range reply.Rows[i].BinaryValues {
			got = append(got, string(cell))
		}
		if isText := reply.Rows[i].Values != nil; isText != want.isText || !slices.Equal(got, want.cells) {
			t.Errorf("%q gives %q, and text is %v", want.cells, got, isText)
		}
	}
}
