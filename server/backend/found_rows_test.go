package backend

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

func TestRowsAreEncodedAsProtobufWouldEncodeThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// The halves of é are text when joined, but not as cells.
	samples := []string{"", "a", "é", "日本", strings.Repeat("x", 127), strings.Repeat("x", 128), strings.Repeat("x", 17_000), "\xc3", "\xa9"}
	for range 300 {
		request := &pb.GetRowsRequest{Keys: make([]string, random.IntN(6)), Binary: random.IntN(3) == 0}
		var reply, want, got pb.GetRowsResponse
		arena, fields := fastpb.NewArena(), 1+random.IntN(1<<random.IntN(9))
		builder := NewRowsBuilder(arena, request, &reply)
		for range request.Keys {
			row, cells := &pb.FoundRow{Exists: new(random.IntN(5) > 0)}, make([][]byte, fields)
			isText, choices := !request.Binary, 1+random.IntN(len(samples))
			for i := 0; i < fields && *row.Exists; i++ {
				if random.IntN(4) == 0 {
					row.Nulls = append(row.Nulls, uint32(i))
				} else {
					cells[i] = []byte(samples[random.IntN(choices)])
				}
				isText = isText && utf8.Valid(cells[i])
				row.Values, row.BinaryValues = append(row.Values, string(cells[i])), append(row.BinaryValues, cells[i])
			}
			if isText {
				row.BinaryValues = nil
			} else {
				row.Values = nil
			}
			builder.Add(*row.Exists, cells)
			want.Rows = append(want.Rows, row)
		}
		builder.Finish()
		encoded, err := reply.MarshalVT()
		if err == nil {
			err = proto.Unmarshal(encoded, &got)
		}
		if err != nil || !proto.Equal(&got, &want) {
			t.Fatalf("got %.300v, %v; want %.300v", &got, err, &want)
		}
		arena.Recycle()
	}
}
