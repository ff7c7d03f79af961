package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/ingottest"
)

// site is a server, reached through the client and through the binary.
type site struct {
	*ingot.Client
	t    *testing.T
	addr string
}

type hashesByKey = map[string]map[string]string

func newSite(t *testing.T, serveFlags ...string) site {
	t.Helper()
	return siteOf(t, ingottest.Start(t, serveFlags...))
}

func siteOf(t *testing.T, server *ingottest.Process) site {
	t.Helper()
	s := site{t: t, addr: server.Addr}
	client, err := ingot.Dial(s.addr)
	s.ok(nil, err)
	t.Cleanup(func() { _ = client.Close() })
	s.Client = client
	return s
}

func (s site) ok(_ any, err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s site) run(stdin io.Reader, args ...string) (stdout, stderr string, err error) {
	var out, log strings.Builder
	cmd := exec.Command(ingottest.Binary(s.t), append(args, "--addr", s.addr)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &out, &log
	err = cmd.Run()
	return out.String(), log.String(), err
}

func (s site) output(args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.run(nil, args...)
	if err != nil {
		s.t.Fatalf("ingot %q: %v\n%s", args, err, stderr)
	}
	return stdout
}

func (s site) refuses(want string, stdin io.Reader, args ...string) {
	s.t.Helper()
	if _, stderr, err := s.run(stdin, args...); err == nil || !strings.Contains(stderr, want) {
		s.t.Errorf("ingot %q: %v, stderr %q; want a failure with %q", args, err, stderr, want)
	}
}

func (s site) file(name, content string) string {
	path := filepath.Join(s.t.TempDir(), name)
	s.ok(nil, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s site) read(path string) string {
	s.t.Helper()
	content, err := os.ReadFile(path)
	s.ok(nil, err)
	return string(content)
}

func (s site) store(hashes hashesByKey) {
	s.t.Helper()
	var batch ingot.Batch
	for key, fields := range hashes {
		var pairs []string
		for name, value := range fields {
			pairs = append(pairs, name, value)
		}
		batch.HSet(key, pairs...)
	}
	s.ok(nil, s.Run(s.t.Context(), &batch))
}

func (s site) holds(want hashesByKey) {
	s.t.Helper()
	got := hashesByKey{}
	for key, err := range s.Scan(s.t.Context(), "", ingot.TypeHash) {
		s.ok(nil, err)
		got[key], err = s.HGetAll(s.t.Context(), key)
		s.ok(nil, err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Fatalf("the hashes differ (-want +got):\n%.3000s", diff)
	}
}
