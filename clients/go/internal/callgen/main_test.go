package main

import (
	"bytes"
	"os"
	"testing"
)

func TestGeneratedCallsAreCurrent(t *testing.T) {
	t.Chdir("../..")
	want, err := generate([]string{"hashes.go", "strings.go", "bitmaps.go", "keys.go"})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("calls.go"); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("calls.go is stale: run go generate ./clients/go (%v)", err)
	}
}
