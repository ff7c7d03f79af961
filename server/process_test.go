package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/ingottest"
)

// ingot runs the binary to its end, in a directory of its own, and returns all that it printed.
func ingot(t *testing.T, args ...string) (string, error) {
	binary := ingottest.Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func expectRefusal(t *testing.T, cause string, args ...string) {
	t.Helper()
	if out, err := ingot(t, args...); err == nil || !strings.Contains(out, cause) {
		t.Errorf("ingot %v gives %v, want a failure with %q:\n%s", args, err, cause, out)
	}
}

func TestGrpcurl(t *testing.T) {
	grpcurl, process := ingottest.Tool(t, "grpcurl"), ingottest.Start(t)
	for _, c := range [][3]string{
		{"HashService/HSet", `{"key":"user:1","fields":[{"name":"name","text":"Alice"}]}`, `{"added":"1"}`},
		{"HashService/HGet", `{"key":"user:1","field":"name"}`, `{"value":{"text":"Alice"}}`},
		{"HashService/HGetAll", `{"key":"user:1"}`, `{"fields":[{"name":"name","text":"Alice"}]}`},
		{"StringsService/Set", `{"key":"lock","value":{"text":"me"},"expiry":{"ttl":"30s"},"ifMissing":true}`, `{"written":true}`},
		{"BitmapService/SetBit", `{"key":"dau","offset":1042,"value":true}`, `{"previous":false}`},
		{"BitmapService/BitCount", `{"key":"dau"}`, `{"count":"1"}`},
		{"KeysService/DbSize", `{}`, `{"count":"3"}`},
		{
			"ImportService/ImportRows",
			`{"prepare":{"fields":["name","email","age"]}} {"rows":[{"key":"user:1","values":["alice","a@example.com","30"]}]}`,
			`{"written":"1","skipped":"0","deleted":"0","passedOver":"0","rejected":"0","nextRow":"1"}`,
		},
		{"HashService/HVals", `{"key":"user:1"}`, `{"values":[{"text":"alice"},{"text":"a@example.com"},{"text":"30"}]}`},
	} {
		out, err := exec.Command(grpcurl, "-plaintext", "-d", c[1], process.Addr, "ingot.v1."+c[0]).CombinedOutput()
		if got := strings.Join(strings.Fields(string(out)), ""); err != nil || got != c[2] {
			t.Errorf("%s gives %s, %v; want %s", c[0], got, err, c[2])
		}
	}
}

// The runbook's commands run as they are written, beside an import that they find and cancel.
func TestRunbook(t *testing.T) {
	ingottest.Tool(t, "grpcurl")
	_, runbook, _ := strings.Cut(string(must(os.ReadFile("../docs/operations.md"))), "## Runbook")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(runbook, -1)
	process := ingottest.Start(t)
	c := dial(t, process.Addr)
	c.do("HSet", `{"key":"user:1","fields":[{"name":"name","text":"Alice"}]}`)
	c.do("Set", `{"key":"tmp:1","value":{"text":"v"}}`)
	stream := c.open("StreamRows", withOptions(`"importId":"nightly"`), numberedRows(0, 7, "v"))
	eventually(t, "the rows are on disk", func() bool { return must(stream.receive()).(*pb.StreamRowsResponse).Progress.GetNextRow() == 7 })
	var script strings.Builder
	for _, block := range blocks {
		script.WriteString(strings.ReplaceAll(block[1], "127.0.0.1:7379", process.Addr))
	}
	out, err := exec.Command("sh", "-ec", script.String()).CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	for _, want := range []string{`"SERVING"`, "rpc HSet", `"durability": "always"`, `"importId": "nightly"`, `"finished": false`, `"user:1"`, `"encoding"`, `"deleted": "1"`} {
		if !strings.Contains(string(out), want) {
			t.Errorf("the output lacks %s:\n%s", want, out)
		}
	}
	_, err = stream.drain()
	expectFailure(t, err, "IMPORT_CANCELLED", "got to row 7")
}

func TestServeRefusesBadSettings(t *testing.T) {
	process := ingottest.Start(t)
	c := dial(t, process.Addr)
	c.do("Set", `{"key":"k","value":{"text":"v"}}`)
	expectRefusal(t, "address already in use", "serve", "--listen", process.Addr)
	for cause, flags := range map[string][]string{
		"is locked":                          {"--data", process.Dir},
		"always or everysec":                 {"--fsync", "never"},
		"a size such as":                     {"--max-memory", "lots"},
		"--data has no meaning":              {"--memory-only", "--data", "d"},
		"both --tls-cert and --tls-key":      {"--tls-client-ca", "ca.pem"},
		"the TLS files cert.pem":             {"--tls-cert", "cert.pem", "--tls-key", "key.pem"},
		"the token file tokens":              {"--token-file", "tokens"},
		"--otlp-endpoint":                    {"--otlp-endpoint", "collector"},
		`--listen ":0" is not a loopback`:    {"--listen", ":0", "--token-file", "tokens"},
		`"0.0.0.0:0" is not a loopback`:      {"--listen", "0.0.0.0:0", "--tls-cert", "cert.pem", "--tls-key", "key.pem"},
		`--pprof-listen ":0" is not a loopb`: {"--pprof-listen", ":0"},
	} {
		expectRefusal(t, cause, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	}
	t.Setenv("INGOT_FSYNC", "never")
	expectRefusal(t, "always or everysec", "serve", "--listen", "127.0.0.1:0")
	ingottest.Start(t, "--fsync", "everysec") // the command line wins
	c.expect("Get", `{"key":"k"}`, `{"value":{"text":"v"}}`)
}

func TestShutdownTellsAnImportHowFarItGot(t *testing.T) {
	process := ingottest.Start(t)
	c := dial(t, process.Addr)
	stream := c.open("ImportRows", withOptions(`"importId":"job"`))
	sending := make(chan struct{})
	go func() {
		defer close(sending)
		for from := 0; from < 2_000_000 && stream.stream.SendMsg(numberedRows(from, 1000, "v")) == nil; {
			from += 1000
		}
	}()
	eventually(t, "rows arrive", func() bool { return c.do("DbSize", `{}`).(*pb.DbSizeResponse).GetCount() > 5000 })
	process.Stop()
	<-sending
	_, err := stream.drain()
	expectFailure(t, err, "NOT_APPLIED", "shutting down")

	process.Restart()
	c, reached := dial(t, process.Addr), summaryOf(err).GetNextRow()
	c.expect("DbSize", `{}`, fmt.Sprintf(`{"count":%d}`, reached))
	expectCounts(t, c.do("ImportRows", withOptions(`"importId":"job","resume":true`), numberedRows(0, 1000, "v")),
		fmt.Sprintf(`{"written":%d,"nextRow":%d,"passedOver":1000}`, reached, reached))
}

func TestBackupThenServe(t *testing.T) {
	process := ingottest.Start(t)
	c := dial(t, process.Addr)
	c.do("ImportRows", withOptions(`"importId":"job"`), numberedRows(0, 50_000, strings.Repeat("v", 50)))
	c.do("SetBit", `{"key":"bits","offset":4000000000,"value":true}`)
	dir := filepath.Join(t.TempDir(), "backups", "monday")
	if out, err := ingot(t, "backup", "--addr", process.Addr, dir); err != nil {
		t.Fatal(out, err)
	}
	expectRefusal(t, "is not empty", "backup", "--addr", process.Addr, dir)
	expectRefusal(t, "is locked", "check", process.Dir)
	if out, err := ingot(t, "check", dir); err != nil || !strings.Contains(out, "is sound: 50001 keys") {
		t.Error(out, err)
	}
	salvaged := filepath.Join(t.TempDir(), "salvaged")
	if out, err := ingot(t, "check", dir, "--salvage", salvaged); err != nil || !strings.Contains(out, "salvaged 50001 keys") {
		t.Error(out, err)
	}
	for _, dir := range []string{dir, salvaged} {
		restored := ingottest.Start(t, "--data", dir)
		copied := dial(t, restored.Addr)
		copied.expectHash("k49999", "f="+strings.Repeat("v", 50))
		copied.expect("ListBits", `{"key":"bits"}`, `{"offsets":[4000000000]}`)
		var info struct{ Keys, MaxMemoryBytes string }
		if out, err := ingot(t, "info", "--json", "--addr", restored.Addr); err != nil || json.Unmarshal([]byte(out), &info) != nil || info.Keys != "50001" || info.MaxMemoryBytes == "0" {
			t.Error(out, err)
		}
	}

	failed := filepath.Join(t.TempDir(), "failed")
	expectRefusal(t, "no backup was made", "backup", "--addr", ingottest.Start(t, "--memory-only").Addr, failed)
	if _, err := os.Stat(failed); !os.IsNotExist(err) {
		t.Errorf("a failed backup leaves its directory: %v", err)
	}
}

// fetch reads a page from the server's metrics or pprof port.
func fetch(process *ingottest.Process, port, path string) string {
	address := regexp.MustCompile(`msg="serving ` + port + `" address=(\S+)`).FindStringSubmatch(process.Log())[1]
	response := must(http.Get("http://" + address + path))
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func metric(process *ingottest.Process, name string) float64 {
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindStringSubmatch(fetch(process, "metrics", "/metrics"))
	if match == nil {
		panic("no metric is named " + name)
	}
	return must(strconv.ParseFloat(match[1], 64))
}

func TestMetricsAndProfiles(t *testing.T) {
	process := ingottest.Start(t, "--metrics-listen", "127.0.0.1:0", "--pprof-listen", "127.0.0.1:0", "--max-memory", "1GiB")
	c := dial(t, process.Addr)
	c.do("ImportRows", withOptions(`"maxRejects":1`), numberedRows(0, 9, "v"), `{"rows":[{}]}`)
	expectFailure(t, c.try("Get", `{"key":"k0"}`), "WRONG_TYPE", "")
	for name, want := range map[string]float64{
		`ingot_import_rows_total{outcome="written"}`:  9,
		`ingot_import_rows_total{outcome="rejected"}`: 1,
		`ingot_keys`:             9,
		`ingot_writable`:         1,
		`ingot_imports_running`:  0,
		`ingot_snapshots_total`:  0,
		`ingot_max_memory_bytes`: 1 << 30,
		`grpc_server_handled_total{grpc_code="FailedPrecondition",grpc_method="Get",grpc_service="ingot.v1.StringsService",grpc_type="unary"}`: 1,
	} {
		if got := metric(process, name); got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if metric(process, "ingot_fsync_seconds_count") == 0 || metric(process, "ingot_memory_bytes") == 0 {
		t.Error("no sync or no memory is counted")
	}
	if !strings.Contains(fetch(process, "pprof", "/debug/pprof/goroutine?debug=1"), "goroutine profile") {
		t.Error("pprof gives no profile")
	}
}
