package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func newReportCommand() *cobra.Command {
	var chart string
	cmd := &cobra.Command{
		Use:   "report FILE [NAME...]",
		Short: "Print the results in a --json file as Markdown tables, and draw their ratios",
		Example: `  ingot-bench report results.json > tables.md
  ingot-bench report results.json 'import/*/rate' bitmap calls --chart docs/performance.svg`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := readResults(args[0])
			if err != nil {
				return err
			}
			if patterns := args[1:]; len(patterns) > 0 {
				r.Lines = slices.DeleteFunc(r.Lines, func(l *line) bool {
					return !slices.ContainsFunc(patterns, func(p string) bool { return selects(p, l.Name) })
				})
			}
			if len(r.Lines) == 0 {
				return fmt.Errorf("%s holds no such results", args[0])
			}
			writeMarkdown(cmd.OutOrStdout(), r)
			if chart == "" {
				return nil
			}
			return os.WriteFile(chart, drawChart(r.Lines), 0o644)
		},
	}
	cmd.Flags().StringVar(&chart, "chart", "", "write an SVG chart of the ratios against the peers to this file")
	return cmd
}

// writeMarkdown writes one table for each family. Losses and missed targets are bold.
func writeMarkdown(w io.Writer, r results) {
	families := map[string][]*line{}
	verdicts := map[string]int{}
	for _, l := range r.Lines {
		family, _, _ := strings.Cut(l.Name, "/")
		families[family] = append(families[family], l)
		verdicts[l.verdict()]++
	}
	fmt.Fprintf(w, "Measured with %s. Targets met: %d; missed: %d. Bold marks a loss to a peer or a missed target.\n",
		strings.Join(r.Settings, ", "), verdicts["met"], verdicts["missed"])
	for _, family := range slices.Sorted(maps.Keys(families)) {
		fmt.Fprintf(w, "\n### %s\n\n", family)
		if family == "sweep" {
			writeSweepTable(w, families[family])
		} else {
			writeTable(w, families[family])
		}
	}
}

func writeTable(w io.Writer, lines []*line) {
	fmt.Fprint(w, "| Benchmark | Ingot | Compared with | Ratio | Target | Runs | Also |\n|---|--:|--:|--:|---|--:|---|\n")
	for _, l := range lines {
		ingot := l.side(ingotSide)
		if ingot == nil {
			continue
		}
		remarks := l.remarks()
		if l.Scale != 1 {
			remarks = append(remarks, fmt.Sprintf("at scale %g", l.Scale))
		}
		runs := fmt.Sprint(len(ingot.Samples))
		if rival := l.rival(); rival != nil && len(rival.Samples) != len(ingot.Samples) {
			runs += fmt.Sprint(" and ", len(rival.Samples))
		}
		target := l.targetText()
		if verdict := l.verdict(); verdict != "" {
			target += ": " + boldIf(verdict == "missed", verdict)
		}
		fmt.Fprintf(w, "| %s | %s %s | %s | %s | %s | %s | %s |\n", l.Name, figure(ingot.median()), l.Unit, l.rival(),
			boldIf(l.againstPeer() && l.advantage() < 1, l.ratio()), target, runs, strings.Join(remarks, "; "))
	}
}

// writeSweepTable folds the sweep's hundreds of lines, named sweep/RPC/size/interface, into a row for each RPC.
func writeSweepTable(w io.Writer, lines []*line) {
	var rows, columns, conditions []string
	cells := map[[2]string]string{}
	for _, l := range lines {
		row, column, _ := strings.Cut(strings.TrimPrefix(l.Name, "sweep/"), "/")
		if ingot := l.side(ingotSide); ingot != nil {
			rows, columns = appendNew(rows, row), appendNew(columns, column)
			conditions = appendNew(conditions, strings.Join(
				append([]string{fmt.Sprintf("runs: %d, scale %g", len(ingot.Samples), l.Scale)}, l.Departures...), ", "))
			cells[[2]string{row, column}] = strings.TrimSpace(figure(ingot.median()) + " " + boldIf(l.advantage() < 1, l.ratio()))
		}
	}
	fmt.Fprintf(w, "Operations a second, and the ratio to the better peer (%s).\n\n", strings.Join(conditions, "; "))
	fmt.Fprintf(w, "| RPC | %s |\n|---|%s\n", strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)))
	for _, row := range rows {
		fmt.Fprintf(w, "| %s |", row)
		for _, column := range columns {
			fmt.Fprintf(w, " %s |", cells[[2]string{row, column}])
		}
		fmt.Fprintln(w)
	}
}

// againstPeer tells whether the line compares Ingot with Redis or Valkey rather than with itself.
func (l *line) againstPeer() bool {
	if math.IsNaN(l.advantage()) {
		return false
	}
	name := l.rival().Name
	return strings.Contains(name, redisSide) || strings.Contains(name, valkeySide)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func boldIf(bold bool, text string) string {
	if bold {
		return "**" + text + "**"
	}
	return text
}
