package conformance

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	"github.com/ingotdb/ingot/server/ingottest"
)

func init() {
	goCases["docs/recipes-through-grpcurl"] = recipesThroughGrpcurl
	goCases["docs/table-of-commands"] = tableOfCommands
}

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	grpcurlCall  = regexp.MustCompile(`\$ grpcurl -plaintext -d '([^']*)'(?: \\\n)? +127\.0\.0\.1:7379 ingot\.v1\.(\S+)`)
)

// readDocument makes a case of the console blocks under each heading of a page in docs/.
func readDocument(t *testing.T, name string) *script {
	script := &script{name: "docs/" + name}
	for _, text := range strings.Split(readFile(t, documentPath(name)), "\n## ") {
		heading, _, _ := strings.Cut(text, "\n")
		section := &section{name: strings.ReplaceAll(strings.ToLower(heading), " ", "-")}
		for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
			section.steps = append(section.steps, parseSteps(grpcurlCall.ReplaceAllString(block[1], "> $2 $1"))...)
		}
		if section.steps != nil {
			script.sections = append(script.sections, section)
		}
	}
	if script.sections == nil {
		t.Fatalf("%s has no examples", script.name)
	}
	return script
}

func documentPath(name string) string { return "../../../../docs/" + name + ".md" }

// recipesThroughGrpcurl runs the recipes as a reader would. Their own cases need no grpcurl.
func recipesThroughGrpcurl(s *store) {
	grpcurl := ingottest.Tool(s, "grpcurl")
	for _, section := range readDocument(s.T, "recipes").sections {
		s.do("FLUSHALL")
		s.play(section, func(name, requests string, step *step) {
			printed, err := exec.Command(grpcurl, "-plaintext", "-d", requests, s.server.Addr, "ingot.v1."+name).CombinedOutput()
			if err != nil {
				s.Fatalf("%s\n%v: %s", step.line, err, printed)
			}
			reply := s.method(name).Output()
			s.equal(step.line, s.parseMessages(reply, string(printed)), s.parseMessages(reply, strings.Join(step.want, "\n")))
		})
	}
}

// tableOfCommands checks that each command has a row, and that each row's RPC exists.
func tableOfCommands(s *store) {
	var listed []string
	rows := regexp.MustCompile("(?m)^\\| ([A-Z_, ]+) \\| (?:`(\\w+Service/\\w+)`|none)")
	for _, row := range rows.FindAllStringSubmatch(readFile(s.T, documentPath("commands")), -1) {
		for command := range strings.SplitSeq(row[1], ", ") {
			listed = append(listed, strings.Fields(command)[0])
		}
		if row[2] != "" {
			s.method(row[2])
		}
	}
	slices.Sort(listed)
	s.equal("commands", slices.Compact(listed), shell.Names())
}
