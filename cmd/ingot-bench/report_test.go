package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func lineOf(name, unit string, goal target, samples map[string][]float64) *line {
	l := (&bench{name: name, options: options{scale: 1, settle: standardSettle}}).line("", unit, goal)
	for side, values := range samples {
		for _, value := range values {
			l.add(side, value)
		}
	}
	return l
}

func TestLinesAreJudgedByMediansAndTheBetterPeer(t *testing.T) {
	type sides = map[string][]float64
	for _, c := range []struct {
		line           *line
		ratio, verdict string
	}{
		{lineOf("rate", "rows/s", atLeast(5), sides{"ingot": {1, 1000, 9000}, "redis": {100}, "valkey": {250}}), "4.00x", "missed"},
		{lineOf("rate", "rows/s", atLeast(5), sides{"ingot": {400, 600}, "redis": {100}}), "5.00x", "met"},
		{lineOf("memory", "bytes/row", atMost(0.5), sides{"ingot": {60}, "redis": {100}, "valkey": {150}}), "0.60x the cost", "missed"},
		{lineOf("restart", "s", atLeast(3), sides{"ingot": {1}, "redis": {6}, "valkey": {4}}), "4.00x as fast", "met"},
		{lineOf("latency", "ms", below(5), sides{"ingot": {6}}), "", "missed"},
		{lineOf("alone", "rows/s", atLeast(5), sides{"ingot": {6}}), "", ""},
	} {
		c.line.addContext("no rival", 1e9)
		if ratio, verdict := c.line.ratio(), c.line.verdict(); ratio != c.ratio || verdict != c.verdict {
			t.Errorf("%s: got %q %q, want %q %q", c.line.Name, ratio, verdict, c.ratio, c.verdict)
		}
	}
}

func TestReportMergesRunsAndShowsLosses(t *testing.T) {
	type sides = map[string][]float64
	file, chart := filepath.Join(t.TempDir(), "results.json"), filepath.Join(t.TempDir(), "chart.svg")
	for _, l := range []*line{
		lineOf("import/narrow", "rows/s", atLeast(8), sides{"ingot": {1e6}, "redis": {4e5}}),
		lineOf("calls/a&b", "ops/s", atLeast(1), sides{"ingot": {5e4}, "valkey": {1e5}}),
		lineOf("import/narrow", "rows/s", atLeast(8), sides{"ingot": {4e6}}),
	} {
		if err := mergeResults(file, []string{"2 cores"}, []*line{l}); err != nil {
			t.Fatal(err)
		}
	}
	report := execute(t, "report", file, "--chart", chart)
	for _, want := range []string{
		"Measured with 2 cores. Targets met: 1; missed: 1.",
		"| import/narrow | 4M rows/s | redis 400k | 10.00x | ≥ 8x: met | 1 | peers from an earlier run |",
		"| calls/a&b | 50k ops/s | valkey 100k | **0.50x** | ≥ 1x: **missed** | 1 |  |",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}

	data, err := os.ReadFile(chart)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	if texts := strings.Join(svg.Texts, " "); !strings.HasSuffix(texts, "import/narrow 10x calls/a&b 0.5x") {
		t.Errorf("the chart reads %q", texts)
	}
}
