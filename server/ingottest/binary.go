// Package ingottest runs real `ingot serve` processes for tests.
package ingottest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

const module = "github.com/ingotdb/ingot"

var buildOnce = sync.OnceValues(build)

// Binary returns the path of cmd/ingot, built from the source under test.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build keeps one binary for each checkout, so that test packages share a single link step.
func build() (string, error) {
	output, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	root := strings.TrimSpace(string(output))
	if err := listSources(root); err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	checkout := sha256.Sum256([]byte(root))
	dir := filepath.Join(cache, "ingottest", fmt.Sprintf("%x", checkout[:8]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	path := filepath.Join(dir, "ingot")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, module+"/cmd/ingot")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ingot: %w\n%s", err, output)
	}
	return path, nil
}

// listSources opens the binary's source directories. The go command watches what a test opens, so
// this keeps it from reusing a result that an older server gave.
func listSources(root string) error {
	for _, dir := range []string{"clients/go", "cmd/ingot", "engine", "gen", "server"} {
		err := filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return nil
}

// Tool returns the path of a program on PATH. Without it the test is skipped, or fails when
// INGOT_REQUIRE_TOOLS=1.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		if os.Getenv("INGOT_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return path
}
