package ingot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	ingot "github.com/ingotdb/ingot/clients/go"
)

func TestListAndCancelAnImport(t *testing.T) {
	ctx := t.Context()
	_, c := start(t)
	importer := got(c.NewImporter(ctx, ingot.ImportOptions{Fields: []string{"name"}, ID: "feed"})).ok(t)
	defer importer.Abort()
	check(t, importer.Add("user:1", "alice"))
	check(t, importer.Flush(ctx))

	running := got(c.ListImports(ctx)).ok(t)
	same(t, len(running), 1)
	same(t, running[0].GetImportId(), "feed")
	same(t, running[0].GetProgress().GetNextRow(), 1)

	check(t, c.CancelImport(ctx, running[0].GetStreamId()))
	<-importer.Done() // Though it has an ID, it does not reconnect.
	summary, err := importer.Close()
	fails(t, err, ingot.ErrImportCancelled)
	same(t, summary.Written, 1)
	same(t, len(got(c.ListImports(ctx)).ok(t)), 0)
	fails(t, c.CancelImport(ctx, running[0].GetStreamId()), ingot.ErrNotFound)
}

func TestABackupIsADataDirectory(t *testing.T) {
	ctx := t.Context()
	_, c := start(t)
	value := strings.Repeat("0123456789", 500_000) // Several pieces.
	check(t, c.Set(ctx, "k", value))
	for _, err := range c.Backup(ctx) {
		check(t, err)
		break // One that is given up must not hold up the next.
	}

	files, dir := map[string][]byte{}, t.TempDir()
	for _, piece := range got(collect(c.Backup(ctx))).ok(t) {
		files[piece.GetFileName()] = append(files[piece.GetFileName()], piece.GetData()...)
	}
	for name, data := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	_, restored := start(t, "--data", dir)
	got(restored.Get(ctx, "k")).is(t, ingot.Value(value))

	got(collect(client.Backup(ctx))).fails(t, ingot.ErrUnsupported) // It is memory-only.
}

func TestAdminCallsNeedTheirRole(t *testing.T) {
	ctx, tokens := t.Context(), filepath.Join(t.TempDir(), "tokens")
	check(t, os.WriteFile(tokens, []byte("admin boss\nwrite worker\n"), 0o600))
	server, anonymous := start(t, "--token-file", tokens)
	got(anonymous.Get(ctx, "k")).fails(t, ingot.ErrUnauthenticated)

	worker := dial(t, server.Addr, ingot.WithToken("worker"))
	check(t, worker.Set(ctx, "k", "v"))
	got(worker.ListImports(ctx)).fails(t, ingot.ErrPermissionDenied)
	got(collect(worker.Backup(ctx))).fails(t, ingot.ErrPermissionDenied)
	fails(t, worker.CancelImport(ctx, 1), ingot.ErrPermissionDenied)
	got(dial(t, server.Addr, ingot.WithToken("boss")).ListImports(ctx)).ok(t)
}
