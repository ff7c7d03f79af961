package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/ingottest"
)

func (s site) imports(wantAccount string, args ...string) {
	s.t.Helper()
	if got := s.output(append([]string{"import"}, args...)...); !strings.HasPrefix(got, wantAccount) {
		s.t.Errorf("ingot import %q printed %q, want %q", args, got, wantAccount)
	}
}

func TestImportedFileReadsBackAfterARestart(t *testing.T) {
	paths := []string{"../../docs/examples/users.csv"}
	if data := os.Getenv("INGOT_TEST_DATA"); data != "" {
		paths = append(paths, filepath.Join(data, "runways.csv"))
	}
	for _, path := range paths {
		server := ingottest.Start(t)
		s := siteOf(t, server)
		records, err := csv.NewReader(strings.NewReader(s.read(path))).ReadAll()
		s.ok(nil, err)
		s.imports(fmt.Sprintf("%[1]d rows: %[1]d written, 0 skipped, 0 deleted, 0 rejected (", len(records)-1), path, "--key", "row:{id}")
		server.Restart()

		s = siteOf(t, server)
		var batch ingot.Batch
		var replies []*ingot.Reply[map[string]string]
		for _, record := range records[1:] {
			replies = append(replies, batch.HGetAll("row:"+record[0]))
		}
		s.ok(nil, s.Run(t.Context(), &batch))
		for i, record := range records[1:] {
			got, err := replies[i].Result()
			for j, name := range records[0] {
				if cell, isStored := got[name]; err != nil || len(got) != len(record) || !isStored || cell != record[j] {
					t.Fatalf("%s: stored %q, %v; want %q", path, got, err, record)
				}
			}
		}
	}
}

func TestImportFlagsShapeTheRows(t *testing.T) {
	s := newSite(t, "--memory-only")
	s.imports("1 row: 1 written", s.file("case.csv", " ID ,Name\n1,x\n"), "--key=u:{id}")
	s.holds(hashesByKey{"u:1": {"id": "1", "Name": "x"}})
	s.ok(nil, s.FlushAll(t.Context()))

	key := "--key={{u}}:{id}:{eu}"
	s.imports("3 rows: 3 written", s.file("a.csv", "ID ;eu;v;a\n1;y;5;x\n2;n;5;NA\n"), s.file("empty.csv", ""),
		s.file("b.jsonl", `{"eu":"y","id":3,"v":5,"late":[1]}`), key, "--exclude=id,EU", "--null=NA")
	s.holds(hashesByKey{"{u}:1:y": {"v": "5", "a": "x"}, "{u}:2:n": {"v": "5"}, "{u}:3:y": {"v": "5", "late": "[1]"}})

	update := s.file("c.csv", "id,eu,v,B\n1,y,6,new\n2,n,4,old\n4,n,1,z\n")
	s.imports("3 rows: 2 written, 1 skipped", update, key, "--fields=b,v", "--mode=merge", "--version-field=v", "--ttl=2d", "--field-ttl=b=1h")
	s.imports("3 rows: 0 written, 3 skipped", update, key, "--mode=insert")
	s.imports("2 rows: 0 written, 1 skipped, 1 deleted", s.file("d.csv", "id,eu,v\n3,y,5\n2,n,1\n"), key, "--delete", "--version-field=v")
	s.imports("dry run, nothing sent: 3 rows: 3 written", update, key, "--dry-run")
	s.holds(hashesByKey{"{u}:1:y": {"v": "6", "a": "x", "b": "new"}, "{u}:2:n": {"v": "5"}, "{u}:4:n": {"v": "1", "b": "z"}})
	keyLife, err := s.TTL(t.Context(), "{u}:1:y")
	s.ok(nil, err)
	fieldLives, err := s.HTTL(t.Context(), "{u}:1:y", "b", "v")
	if err != nil || keyLife.TTL.Round(time.Hour) != 48*time.Hour || fieldLives[0].TTL.Round(time.Hour) != time.Hour || fieldLives[1].Expires {
		t.Errorf("the key has %v and its fields %v, %v", keyLife, fieldLives, err)
	}
}

func TestImportRefusesBeforeItChangesAnything(t *testing.T) {
	s := newSite(t, "--memory-only")
	good := s.file("good.csv", "id,a\n1,x\n")
	for want, args := range map[string][]string{
		`there is no column "uid"; the header has "id", "a"`: {"--key=u:{uid}"},
		`line 1 of `:                     {s.file("last.csv", "Report\nid,a\n2,y\n")},
		`names "a" twice, in columns 2 `: {s.file("twice.csv", "id,a,a\n2,y,z\n")},
		"no such file":                   {"missing.csv"},
		"is a directory":                 {t.TempDir()},
		"names no column":                {"--key=u"},
		"unmatched brace":                {"--key=u:{id"},
		`no column "secret" for --excl`:  {"--exclude=secret"},
		`no column "b" for --fields`:     {"--fields=b"},
		"no column is left":              {"--exclude=id,a"},
		`names "v", but the fields are`:  {"--version-field=v"},
		"which is a column too":          {"--set=a=1"},
		"is not replace, merge or":       {"--mode=upsert"},
		"not a positive duration":        {"--ttl=0s"},
		"not one ASCII character":        {"--delimiter=;;"},
		"is not known":                   {"--encoding=klingon"},
		"is also an input":               {"--rejects", good},
		"--rejects: open":                {"--rejects", filepath.Join(good, "bad.csv")},
	} {
		s.refuses(want, nil, append([]string{"import", good, "--key=u:{id}"}, args...)...)
	}
	s.refuses("the file is empty", nil, "import", "-", "--key=u:{id}")
	s.refuses("--resume needs files", strings.NewReader("id\n1\n"), "import", "-", "--key=u:{id}", "--resume")
	s.holds(hashesByKey{})
}

func TestRejectsCanBeMendedAndFedBack(t *testing.T) {
	s := newSite(t, "--memory-only")
	s.ok(nil, s.Set(t.Context(), "u:3", "a string"))
	t.Chdir(t.TempDir())
	s.ok(nil, os.WriteFile("a.csv", []byte("Title\nid;n\n1;\"two\nlines\"\n2;b;c\n3;Zo\xeb\n;d\n1;again\n"), 0o600))
	s.ok(nil, os.WriteFile("b.json", []byte("[\n{\"id\":5},\n{\n\"n\":\"e\"}]"), 0o600))
	args := []string{"import", "--key=u:{id}", "--encoding=latin1", "--skip-lines=1"}
	s.refuses("the first is line 5 of a.csv: has 3 cells where the header has 2", nil, append(args, "a.csv")...)
	s.refuses(`1 row repeats the key of an earlier row, such as "u:1" on line 8 of a.csv`, nil, append(args, "a.csv", "--rejects=bad.csv")...)

	var account map[string]any
	s.ok(nil, json.Unmarshal([]byte(s.output(append(args, "a.csv", "--rejects=bad.csv", "--max-rejects=3", "--json")...)), &account))
	if got := fmt.Sprint(account["rows"], account["written"], account["rejected"], account["repeatedKeys"], account["complete"]); got != "5 2 3 1 true" {
		t.Errorf("the account is %v", account)
	}
	rejects := s.read("bad.csv")
	if !regexp.MustCompile(`^\x{FEFF}_ingot_reject;id;n\n"line 5 of a.csv: .*";2;b;c\n"line 6 of a.csv: .*hash.*";3;Zoë\n"line 7 of a.csv: .*empty.*";;d\n$`).MatchString(rejects) {
		t.Fatalf("the rejects are %q", rejects)
	}
	mended := strings.NewReplacer("b;c", "bc", ";3;", ";33;", ";;d", ";4;d").Replace(rejects)
	s.output(append(args, s.file("mended.csv", mended), "--max-rejects=0")...)

	s.output("import", s.file("c.csv", "id\n\n7,8\n"), "b.json", "--key=u:{id}", "--rejects=bad.csv", "--max-rejects=-1")
	s.imports("1 row: 1 written", s.file("mended.jsonl", strings.Replace(s.read("bad.2.jsonl"), `"n"`, `"id":6,"n"`, 1)), "--key=u:{id}")
	s.holds(hashesByKey{"u:1": {"id": "1", "n": "again"}, "u:2": {"id": "2", "n": "bc"}, "u:33": {"id": "33", "n": "Zoë"},
		"u:4": {"id": "4", "n": "d"}, "u:5": {"id": "5"}, "u:6": {"id": "6", "n": "e"}})
}

func TestJSONFieldOnLineAMillionIsKept(t *testing.T) {
	s := newSite(t, "--memory-only")
	lines := strings.Repeat("{\"id\":1}\n", 999_999) + `{"id":2,"late":true}`
	s.imports("1000000 rows: 1000000 written, 0 skipped, 0 deleted, 0 rejected; 999998 with a duplicate key", s.file("f.jsonl", lines), "--key=u:{id}")
	s.holds(hashesByKey{"u:1": {"id": "1"}, "u:2": {"id": "2", "late": "true"}})
}

func TestImportOnATerminalShowsProgress(t *testing.T) {
	s := newSite(t, "--memory-only")
	terminal, err := pty.Start(exec.CommandContext(t.Context(), ingottest.Binary(t), "import", "../../docs/examples/users.csv",
		"--key=u:{id}", "--rate=10", "--addr", s.addr))
	s.ok(nil, err)
	defer terminal.Close()
	screen, _ := io.ReadAll(terminal) // It ends in an error when the command exits.
	if !regexp.MustCompile(`(?s)\d rows? +\d+%.*5 rows: 5 written`).Match(screen) {
		t.Errorf("the screen is %q", screen)
	}
}

func TestNightlyReloadRecipe(t *testing.T) {
	s := newSite(t, "--memory-only")
	recipe := regexp.MustCompile("(?s)## A nightly reload.*?```sh\n(.*?)```").FindStringSubmatch(s.read("../../docs/import.md"))[1]
	reload := func(users string) error {
		cmd := exec.Command(ingottest.Tool(t, "sh"), "-c", `ingot() { "$BINARY" "$@"; }`+"\n"+recipe)
		cmd.Dir = filepath.Dir(s.file("users.csv", users))
		cmd.Env = append(os.Environ(), "BINARY="+ingottest.Binary(t), "INGOT_ADDR="+s.addr)
		output, err := cmd.CombinedOutput()
		t.Logf("%s", output)
		return err
	}
	s.store(hashesByKey{"user:unstamped": {"name": "old"}, "cart:1": {"item": "1"}})
	s.ok(nil, reload("id,name\n1,Alice\n2,Bob\n\"a,b\",Odd\n"))
	s.ok(nil, reload("id,name\n1,Alicia\n3,Chen\n"))
	s.ok(nil, reload("id,name\n1,Alicia\n3,Chen\n"))
	for _, broken := range []string{"", "id,name\n", "id,name\n1"} {
		if reload(broken) == nil {
			t.Errorf("reloading %q succeeded", broken)
		}
	}
	stamped, err := s.HGetAll(t.Context(), "user:1")
	s.ok(nil, err)
	s.holds(hashesByKey{"cart:1": {"item": "1"},
		"user:1": {"id": "1", "name": "Alicia", "run": stamped["run"]}, "user:3": {"id": "3", "name": "Chen", "run": stamped["run"]}})
}

func TestImportBits(t *testing.T) {
	s := newSite(t, "--memory-only")
	args := []string{"import-bits", "--key={{dau}}:{day}", "--offset=User"}
	var visits strings.Builder
	visits.WriteString("day,user\n")
	for i := range 200_000 {
		fmt.Fprintf(&visits, "%03d,%d\n", i%400, i/2*7)
	}
	edges := s.file("edges.jsonl", `{"day":"x","user":4294967295} {"day":"x","user":"4294967295"} {"day":"x","user":4294967296} {"day":"x","user":-1} {"user":1} {"day":"x"}`)
	s.refuses(`"4294967296" as its "User", which is not a bit offset`, nil, append(args, edges)...)
	got := s.output(append(args, s.file("visits.csv", visits.String()), edges, "--max-rejects=4")...)
	if !strings.HasPrefix(got, "200006 rows: 200002 bits set, 200000 of them new, 4 rejected") {
		t.Errorf("the account is %q", got)
	}
	script := "bitcount {dau}:399\ngetbit {dau}:003 7\ngetbit {dau}:103 7\nbitpos {dau}:x 1\n"
	if got, _, _ := s.run(strings.NewReader(script), "shell"); got != "(integer) 500\n(integer) 1\n(integer) 0\n(integer) 4294967295\n" {
		t.Errorf("the bitmaps give %q", got)
	}
	s.store(hashesByKey{"{dau}:hash": {"a": "b"}})
	s.refuses("{dau}:hash", nil, append(args, s.file("wrong.csv", "day,user\nhash,1\n"))...)
}
