package ingot_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheReadmeShowsOnlyExamplesThatRun(t *testing.T) {
	words := func(code []byte) string { return strings.Join(strings.Fields(string(code)), " ") }
	examples := words(got(os.ReadFile("example_test.go")).ok(t))
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(got(os.ReadFile("README.md")).ok(t), -1)
	if len(blocks) == 0 {
		t.Fatal("the README has no examples")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, words(block[1])) {
			t.Errorf("this is not in example_test.go:\n%s", block[1])
		}
	}
}
