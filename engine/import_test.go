package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"testing"
)

func TestRowsThatARefusalLeftOutStayPending(t *testing.T) {
	s, err := Open(Options{MemoryOnly: true, MaxMemoryBytes: 4 << 20})
	succeed(t, err)
	defer s.Close()
	importer, err := s.NewImporter(ImportPlan{Fields: []string{"f"}})
	succeed(t, err)
	defer importer.Close()
	const count = 20_000
	keys := Column{Offsets: make([]byte, 4)}
	for i := range count {
		keys.Data = fmt.Append(keys.Data, "key-of-some-length-", i)
		keys.Offsets = binary.LittleEndian.AppendUint32(keys.Offsets, uint32(len(keys.Data)))
	}
	outcomes := make([]RowOutcome, count)
	if _, err := importer.Apply(&Rows{Keys: keys, Values: []Column{keys}}, outcomes); !errors.Is(err, ErrOutOfMemory) {
		t.Fatalf("got %v, want a refusal for memory", err)
	}
	stored := contentsOf(t, s)
	for i, outcome := range outcomes {
		if _, exists := stored[string(keys.cell(i))]; exists && outcome != RowWritten || !exists && outcome != RowPending {
			t.Fatalf("row %d has outcome %d, and exists is %v", i, outcome, exists)
		}
	}
	if len(stored) == 0 {
		t.Error("the refusal came before any row")
	}
}
