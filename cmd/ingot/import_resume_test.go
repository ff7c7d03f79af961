package main

import (
	"flag"
	"fmt"
	"hash/crc64"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/ingottest"
)

var interruptedRows = flag.Int("import-rows", 30_000, "rows in each import that is interrupted by kill -9")

// contents returns the number of fields and a checksum of them all that does not depend on their order.
func (s site) contents() (fields int, checksum uint64) {
	s.t.Helper()
	table := crc64.MakeTable(crc64.ECMA)
	var text []byte
	for rows, err := range s.ExportRows(s.t.Context(), ingot.ExportOptions{}) {
		s.ok(nil, err)
		for i, name := range rows.Fields {
			for row := range rows.Len() {
				if !rows.Values[i].IsNull(row) {
					text = append(append(append(text[:0], rows.Keys.Cell(row)...), name...), rows.Values[i].Cell(row)...)
					fields, checksum = fields+1, checksum+crc64.Checksum(text, table)
				}
			}
		}
	}
	return fields, checksum
}

// start runs an import in the background. Its result comes on the channel.
func (s site) start(stdin io.Reader, args ...string) (*os.Process, <-chan error) {
	var log strings.Builder
	cmd := exec.CommandContext(s.t.Context(), ingottest.Binary(s.t), append(args, "--addr", s.addr)...)
	cmd.Stdin, cmd.Stderr = stdin, &log
	s.ok(nil, cmd.Start())
	ended := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		if err != nil {
			err = fmt.Errorf("%w: %s", err, &log)
		}
		ended <- err
	}()
	return cmd.Process, ended
}

// awaitRow returns how far an import has got, once that is at least a row.
func (s site) awaitRow(id string, row int) int {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(3 * time.Millisecond) {
		if status, _ := s.GetImport(s.t.Context(), id); status != nil && status.NextRow >= uint64(row) {
			return int(status.NextRow)
		}
	}
	s.t.Fatalf("import %s never got to row %d", id, row)
	return 0
}

func TestInterruptedImportEndsAsAnUndisturbedOne(t *testing.T) {
	rows := *interruptedRows
	var before, today strings.Builder
	before.WriteString("id,old,a\n")
	today.WriteString("id,a,b\n")
	for i := range rows {
		if i%3 == 0 {
			fmt.Fprintf(&before, "%d,kept,before\n", i)
		}
		switch {
		case i%1000 == 1:
			fmt.Fprintf(&today, "%d,ragged\n", i)
		case i%10 == 2: // A key comes twice, near or far, so that order shows.
			fmt.Fprintf(&today, "%d,,second%d\n", max(i-2, 0)/(1+i%20/10), i)
		default:
			fmt.Fprintf(&today, "%d,a%d,b%d\n", i, i, i)
		}
	}
	for _, mode := range []string{"replace", "merge", "insert"} {
		t.Run(mode, func(t *testing.T) {
			quiet, server := newSite(t, "--memory-only"), ingottest.Start(t)
			s := siteOf(t, server)
			seed, rejects := s.file("before.csv", before.String()), filepath.Join(t.TempDir(), "bad.csv")
			args := []string{"import", s.file("today.csv", today.String()), "--key=u:{id}", "--null=", "--mode", mode,
				"--max-rejects=-1", "--rejects", rejects, "--import-id=today"}
			quiet.output("import", seed, "--key=u:{id}")
			quiet.output(args...)
			wantFields, wantChecksum := quiet.contents()
			wantRejects := s.read(rejects)
			s.ok(nil, quiet.FlushAll(t.Context()))

			s.output("import", seed, "--key=u:{id}")
			paced := append(args, "--rate", fmt.Sprint(min(rows/2, 1_000_000))) //nolint:gocritic // args stays as it is.
			importer, ended := s.start(nil, paced...)
			for kill, reached := 0, 0; kill < 6; kill++ {
				if reached = s.awaitRow("today", min(rows, reached+rows/30)); reached == rows {
					t.Fatalf("the import ended after only %d kills", kill)
				}
				if kill%3 != 1 {
					server.Kill()
				}
				if kill%3 != 0 {
					s.ok(nil, importer.Kill())
					<-ended
				}
				if kill%3 != 1 {
					server.Restart()
				}
				if kill == 5 {
					paced = args
				}
				if kill%3 != 0 {
					importer, ended = s.start(nil, append(paced, "--resume")...)
				}
			}
			s.ok(nil, <-ended)
			if fields, checksum := siteOf(t, server).contents(); fields != wantFields || checksum != wantChecksum || fields < rows {
				t.Errorf("%d fields with checksum %x, want %d with %x", fields, checksum, wantFields, wantChecksum)
			}
			if got := s.read(rejects); got != wantRejects || strings.Count(got, "ragged") != (rows+998)/1000 {
				t.Errorf("the rejects are %.500q, want %.500q", got, wantRejects)
			}
		})
	}
}

func TestResumeRefusesAnotherImport(t *testing.T) {
	s := newSite(t, "--memory-only")
	path := s.file("f.csv", "id,a\n1,x\n2\n")
	args := []string{"import", path, "--key=u:{id}", "--resume"}
	s.refuses("too many bad rows", nil, args...)
	s.refuses("other flags", nil, append(args, "--exclude=id")...)
	s.imports("2 rows: 1 written, 0 skipped, 0 deleted, 1 rejected; 2 from earlier runs", append(args[1:], "--max-rejects=1")...)
	s.ok(nil, os.WriteFile(path, []byte("id,a\n1,y\n2,z\n"), 0o600))
	s.refuses("a file has changed", nil, args...)
	s.imports("2 rows: 2 written, 0 skipped, 0 deleted, 0 rejected (", args[1:3]...)
}

func TestSlowPipeLoadsAsItGoesAndOutlivesTheServer(t *testing.T) {
	server := ingottest.Start(t)
	s := siteOf(t, server)
	output, input, err := os.Pipe()
	s.ok(nil, err)
	defer output.Close()
	defer input.Close()
	importer, ended := s.start(output, "import", "--key=u:{id}", "--import-id=pipe")
	s.ok(input.WriteString("id\n1\n2"))
	s.awaitRow("pipe", 1)
	server.Kill()
	s.ok(input.WriteString("0\n"))
	server.Restart()
	s.awaitRow("pipe", 2)
	s.ok(nil, importer.Signal(os.Interrupt))
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "ingot: interrupted") {
		t.Errorf("the import ended with %v", err)
	}
	s.holds(hashesByKey{"u:1": {"id": "1"}, "u:20": {"id": "20"}})
}
