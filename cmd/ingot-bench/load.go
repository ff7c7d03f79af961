package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const (
	rowsPerSecond = "rows/s"
	bytesPerRow   = "bytes/row"
)

// loader makes the table's file for this side, and gives a function that loads it: a whole
// `ingot import` process, or redis-cli --pipe.
func (s *server) loader(t table) func() {
	if s.isPeer() {
		path := s.b.respFile(t)
		return func() { s.pipe(path, t.rows) }
	}
	path := s.b.csvFile(t)
	return func() { output(s.importCommand(t, path)) }
}

// load loads the table and gives the rows a second.
func (s *server) load(t table) float64 {
	return float64(t.rows) / seconds(s.loader(t))
}

func (s *server) importCommand(t table, path string, flags ...string) *exec.Cmd {
	return s.b.command(s.b.ingot, slices.Concat([]string{"import", path, "--addr", s.addr}, t.importFlags(), flags)...)
}

// pipe feeds a file of commands to a peer with that peer's own command-line client.
func (s *server) pipe(path string, commands int) {
	file := must(os.Open(path))
	defer file.Close()
	cmd := s.b.command(filepath.Join(filepath.Dir(s.argv[0]), s.side+"-cli"), "-h", "127.0.0.1", "-p", s.port(), "--pipe")
	cmd.Stdin = file
	if out := output(cmd); !strings.Contains(out, fmt.Sprintf("errors: 0, replies: %d\n", commands)) {
		failf("%s did not take %d commands:\n%s", s.side, commands, tail(out))
	}
}

// verify checks that the server holds as many keys as the table has rows, and that the first row, the
// last and a random sample read back exactly.
func (s *server) verify(t table) {
	const sampleRows = 200
	expect("keys in "+s.side, s.keyCount(), t.rows)
	sample := []int{0, t.rows - 1}
	for rng := seeded(t.rows); len(sample) < sampleRows; {
		sample = append(sample, rng.below(t.rows))
	}
	var r row
	for _, i := range sample {
		t.read(&r, t.first+i)
		want := map[string]string{}
		for field, name := range t.fields {
			if !t.isNull(&r, field) {
				want[name] = string(r.cell(field))
			}
		}
		if got := s.hash(t.key(&r)); !maps.Equal(got, want) {
			failf("%s holds %.40q under %s, want %.40q", s.side, got, t.key(&r), want)
		}
	}
}

func (s *server) hash(key string) map[string]string {
	if s.isPeer() {
		reply := s.do("HGETALL", key)
		return must(reply.AsStrMap())
	}
	hash := map[string]string{}
	for _, field := range must(pb.NewHashServiceClient(s.conn).HGetAll(s.b.ctx, &pb.HGetAllRequest{Key: &key, Binary: true})).GetFields() {
		hash[field.GetName()] = string(field.GetBinary())
	}
	return hash
}

// settledBytes gives the resident set once a load has had --settle to settle.
func (s *server) settledBytes() float64 {
	s.b.sleep(s.b.settle)
	return s.residentBytes()
}
