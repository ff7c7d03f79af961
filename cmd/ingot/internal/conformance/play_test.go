package conformance

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ingotdb/ingot/server/ingottest"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

var record = flag.Bool("record", false, "rewrite testdata/recorded with what Redis answers")

// play runs a section of a script through a real `ingot shell`, and its RPCs through playRPC.
func (s *store) play(section *section, playRPC func(name, requests string, step *step)) {
	console := startConsole(s.T, ingottest.Binary(s), "shell", "--addr", s.server.Addr)
	for _, step := range section.steps {
		if call := rpcLine.FindStringSubmatch(step.line); call != nil {
			playRPC(call[1], call[2], step)
		} else {
			console.expect(step)
		}
	}
}

func TestRedisAgreesWithRecordings(t *testing.T) {
	redis := startRedis(t)
	host, port, _ := net.SplitHostPort(redis.Addr)
	cli := filepath.Join(filepath.Dir(valkeytest.Binary(t, valkeytest.Redis)), "redis-cli")
	console := startConsole(t, cli, "-h", host, "-p", port, "--no-raw")
	for _, script := range readScripts(t, "recorded") {
		for _, section := range script.sections {
			console.run("> FLUSHALL")
			for _, step := range section.steps {
				if !*record {
					console.expect(step)
				} else if got := console.run(step.line); !samePrintout(step.line, got, step.want) {
					step.want = got
				}
			}
		}
		if *record {
			if err := os.WriteFile(script.path, []byte(script.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// console is a running `ingot shell` or redis-cli.
type console struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Scanner
}

func startConsole(t *testing.T, program string, args ...string) *console {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = t.Output()
	in, _ := cmd.StdinPipe() // these fail only as Start does
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	return &console{t, in, bufio.NewScanner(out)}
}

var errorWording = regexp.MustCompile(`^(\(error\) \S+) .*`)

func withoutWording(line string) string { return errorWording.ReplaceAllString(line, "$1") }

// run carries out a line of a script, and returns what was printed.
func (c *console) run(line string) (printed []string) {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	if seconds, sleeps := strings.CutPrefix(line, "$ sleep "); sleeps {
		duration, err := time.ParseDuration(seconds + "s")
		if err != nil {
			c.t.Fatal(err)
		}
		time.Sleep(duration)
		return nil
	}
	const end = `"end of reply"`
	fmt.Fprintf(c.in, "%s\nECHO %s\n", strings.TrimPrefix(line, "> "), end)
	for c.out.Scan() {
		if c.out.Text() == end {
			return printed
		}
		printed = append(printed, withoutWording(c.out.Text()))
	}
	c.t.Fatalf("%s\nended the console after %q: %v", line, printed, c.out.Err())
	return nil
}

func (c *console) expect(step *step) {
	if got := c.run(step.line); !samePrintout(step.line, got, step.want) {
		c.t.Errorf("%s\ngot:\n%s\nwant:\n%s", step.line, strings.Join(got, "\n"), strings.Join(step.want, "\n"))
	}
}

var (
	timeLeftCommand = regexp.MustCompile(`^> H?(P?)TTL `)
	keyListCommand  = regexp.MustCompile(`^> (KEYS|SCAN) `)
	positiveInteger = regexp.MustCompile(`^(.*\(integer\) )([1-9]\d*)$`)
	elementNumbers  = regexp.MustCompile(`^( *\d+\) )+`)
)

// samePrintout allows for what two runs cannot share: the time that has passed, and the order of keys.
func samePrintout(line string, got, want []string) bool {
	if keyListCommand.MatchString(line) {
		got, want = sortedElements(got), sortedElements(want)
	}
	return slices.EqualFunc(got, want, func(got, want string) bool {
		command := timeLeftCommand.FindStringSubmatch(line)
		a, b := positiveInteger.FindStringSubmatch(got), positiveInteger.FindStringSubmatch(want)
		if command == nil || a == nil || b == nil {
			return got == withoutWording(want)
		}
		slack := int64(10)
		if command[1] == "P" {
			slack *= 1000
		}
		x, _ := strconv.ParseInt(a[2], 10, 64)
		y, _ := strconv.ParseInt(b[2], 10, 64)
		return a[1] == b[1] && max(x-y, y-x) <= slack
	})
}

func sortedElements(lines []string) []string {
	elements := make([]string, len(lines))
	for i, line := range lines {
		elements[i] = elementNumbers.ReplaceAllString(line, "")
	}
	slices.Sort(elements)
	return elements
}
