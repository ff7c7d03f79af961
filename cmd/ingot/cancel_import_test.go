package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestCancelTheImportThatInfoLists(t *testing.T) {
	s := newSite(t, "--memory-only")
	rows, producer, err := os.Pipe()
	s.ok(nil, err)
	defer rows.Close()
	defer producer.Close()
	_, ended := s.start(rows, "import", "-", "--key=u:{id}", "--import-id=feed")
	s.ok(producer.WriteString("id,a\n1,x\n"))
	s.awaitRow("feed", 1)

	info := s.output("info")
	listed := regexp.MustCompile(`(?m)^(\d+) +"feed"`).FindStringSubmatch(info)
	if listed == nil {
		t.Fatalf("the import is not listed:\n%s", info)
	}
	s.refuses("is not a stream number", nil, "cancel-import", "feed")
	s.output("cancel-import", listed[1])
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "an operator cancelled the import") {
		t.Errorf("the import ended with %v", err)
	}
	s.refuses("no running import", nil, "cancel-import", listed[1])
	s.holds(hashesByKey{"u:1": {"id": "1", "a": "x"}})
}
