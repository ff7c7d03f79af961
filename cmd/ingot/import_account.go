package main

import (
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// importOutcome is the account of an import that began.
type importOutcome struct {
	account           any // for --json
	rowsNow, rejected uint64
	line              string
}

func (f *sourceFlags) print(out io.Writer, outcome *importOutcome, took time.Duration, isComplete bool, failure error) error {
	if f.asJSON {
		return printAccountJSON(out, outcome.account, took, f.source.DryRun, isComplete, failure)
	}
	line := outcome.line
	if !isComplete {
		line = "stopped after " + line
	}
	if f.source.DryRun {
		line = "dry run, nothing sent: " + line
	}
	_, err := fmt.Fprintf(out, "%s (%.2f s, %.0f rows/s)\n", line, took.Seconds(), float64(outcome.rowsNow)/took.Seconds())
	return err
}

func printAccountJSON(out io.Writer, account any, took time.Duration, isDryRun, isComplete bool, failure error) error {
	counts, err := json.Marshal(account)
	if err != nil {
		return err
	}
	run := struct {
		Seconds  float64 `json:"seconds"`
		DryRun   bool    `json:"dryRun"`
		Complete bool    `json:"complete"`
		Error    string  `json:"error,omitempty"`
	}{Seconds: float64(took.Milliseconds()) / 1000, DryRun: isDryRun, Complete: isComplete}
	if failure != nil {
		run.Error = failure.Error()
	}
	rest, err := json.Marshal(run)
	if err == nil {
		_, err = fmt.Fprintf(out, "%s,%s\n", counts[:len(counts)-1], rest[1:]) // One object of both.
	}
	return err
}
