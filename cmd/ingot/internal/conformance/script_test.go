package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// script is a file of cases:
//
//	== name             starts a case, on an empty store
//	# words             is a comment
//	> GET k             goes to `ingot shell`; the lines below it are what that prints
//	> KeysService/Type {"key":"k"}
//	                    is an RPC with its requests, which may go on over indented lines; the lines
//	                    below it are its replies as JSON, or "(error) REASON" and any import summary
//	$ sleep 0.5         waits that many seconds
//
// Of an error only the class counts, since the wording is each server's own.
type script struct {
	name, path string
	sections   []*section
}

type section struct {
	name  string
	steps []*step
}

// step is a line of a script with the output below it. A comment is a step that does nothing.
type step struct {
	line string
	want []string
}

func parseSteps(text string) []*step {
	var steps []*step
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case line == "":
		case strings.HasPrefix(line, "> "), strings.HasPrefix(line, "$ "), strings.HasPrefix(line, "#"):
			steps = append(steps, &step{line: line})
		default:
			last := steps[len(steps)-1]
			if last.want == nil && line[0] == ' ' && rpcLine.MatchString(last.line) {
				last.line += "\n" + line
			} else {
				last.want = append(last.want, line)
			}
		}
	}
	return steps
}

func readScripts(t *testing.T, dir string) []*script {
	paths, err := filepath.Glob(filepath.Join("testdata", dir, "*.txt"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts in %s: %v", dir, err)
	}
	var scripts []*script
	for _, path := range paths {
		script := &script{name: dir + "/" + strings.TrimSuffix(filepath.Base(path), ".txt"), path: path}
		for _, text := range strings.Split("\n"+readFile(t, path), "\n== ")[1:] {
			name, body, _ := strings.Cut(text, "\n")
			script.sections = append(script.sections, &section{name, parseSteps(body)})
		}
		scripts = append(scripts, script)
	}
	return scripts
}

func (s *script) String() string {
	var sections []string
	for _, section := range s.sections {
		lines := []string{"== " + section.name}
		for _, step := range section.steps {
			lines = append(append(lines, step.line), step.want...)
		}
		sections = append(sections, strings.Join(lines, "\n")+"\n")
	}
	return strings.Join(sections, "\n")
}

func allScripts(t *testing.T) []*script {
	documents := []*script{readDocument(t, "commands"), readDocument(t, "recipes")}
	return slices.Concat(readScripts(t, "recorded"), readScripts(t, "written"), documents)
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
