package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// importerRows is fewer than narrow has, because every program holds its rows before its clock starts.
const importerRows = 2_000_000

func init() {
	register("clients/python", func(b *bench) { benchImporter(b, "python", "python3") })
	register("clients/arrow", benchArrowImporter)
	register("clients/typescript", func(b *bench) { benchImporter(b, "typescript", "npm") })
	register("clients/java", func(b *bench) { benchImporter(b, "java", "mvn") })
}

// benchImporter sets a language's importer against its usual Redis client pipelining HSET.
func benchImporter(b *bench, language, tool string) {
	t, script := b.importerTable(), b.clientScript(language, tool)
	rate := b.line("", rowsPerSecond, atLeast(5))
	b.alternate(func(side string) {
		s, way := b.start(side, forBulk), "ingot"
		if s.isPeer() {
			way = "peer"
		}
		rate.add(side, s.loadByScript(t, script, way))
	})
}

// benchArrowImporter sets Python, loading an Arrow table, against Go's importer.
func benchArrowImporter(b *bench) {
	t, script := b.importerTable(), b.clientScript("python", "python3")
	rate, rows := b.line("", rowsPerSecond, atLeast(0.7)), t.textRows()
	b.repeat(
		func() { rate.add(ingotSide, b.start(ingotSide, forBulk).loadByScript(t, script, "arrow")) },
		func() {
			s := b.start(ingotSide, forBulk)
			rate.add("Go importer", s.importWithGoClient(t, rows))
			s.verify(t)
		},
	)
}

func (b *bench) importerTable() table { return b.sized(narrow.slice(0, importerRows)) }

// clientScript finds a client's benchmark in the checkout, and skips without the tool that builds it.
func (b *bench) clientScript(language, tool string) string {
	if _, err := exec.LookPath(tool); err != nil {
		skipf("it needs %s", tool)
	}
	root := output(b.command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/ingotdb/ingot"))
	return filepath.Join(strings.TrimSpace(root), "clients", language, "bench", "run")
}

// loadByScript gives the rows a second by the script's own clock, which leaves out reading the rows.
func (s *server) loadByScript(t table, script, way string) float64 {
	file := must(os.Open(s.b.csvFile(t)))
	defer file.Close()
	cmd := s.b.command(script, way, s.addr, strconv.Itoa(t.rows))
	cmd.Stdin = file
	elapsed := must(strconv.ParseFloat(strings.TrimSpace(output(cmd)), 64))
	s.verify(t)
	return float64(t.rows) / elapsed
}
