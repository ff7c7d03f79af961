package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/server/ingottest"
)

// The README's examples run as they are written, against the server that its first block starts.
func TestReadmeExamples(t *testing.T) {
	ingottest.Tool(t, "grpcurl")
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	process := ingottest.Start(t)
	aim := strings.NewReplacer("127.0.0.1:7379", process.Addr, "go run ./cmd/ingot", ingottest.Binary(t))
	var script string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(readme, -1)[1:] {
		script += aim.Replace(string(block[1]))
	}
	shell := exec.Command("sh", "-ec", script)
	shell.Dir, shell.Env = "../..", append(os.Environ(), "INGOT_ADDR="+process.Addr)
	out, err := shell.CombinedOutput()
	for _, want := range []string{`"written": "1"`, `"text": "a@example.com"`, "5 written", `"Chen, Wei"`} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("want %s; got %v:\n%s", want, err, out)
		}
	}
}
