package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/load"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE... --key TEMPLATE",
		Short: "Load CSV, TSV, JSON or Parquet files as hashes",
		Long: `Load CSV, TSV, JSON Lines, JSON arrays or Parquet as hashes, one for each row. Files may be
compressed with gzip or zstd, and - is standard input.

Every column becomes a field unless it is left out. The import carries on by itself when the server
restarts. It exits with status 0 only when every row is accounted for and on disk.`,
		Example: `  ingot import users.csv --key 'user:{id}'
  ingot import part-*.parquet --key 'user:{id}' --exclude id --ttl 36h
  ingot import users.csv --key 'user:{id}' --max-rejects 100 --rejects bad.csv
  ingot import users.csv --key 'user:{id}' --resume
  produce | ingot import - --key 'order:{id}' --mode merge --version-field updated_at`,
	}
	var options load.RowOptions
	source := addSourceFlags(cmd, &options.Source)
	var mode, ttl string
	var fieldTTLs, constants []string
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Fields, "fields", nil, "store only these `columns`")
	flags.StringSliceVar(&options.Exclude, "exclude", nil, "store all but these `columns`")
	flags.StringArrayVar(&constants, "set", nil, "give every row the field `name=value`; may be repeated")
	flags.StringVar(&mode, "mode", "replace", "the `mode` for a hash that exists: replace, merge or insert")
	flags.BoolVar(&options.Delete, "delete", false, "delete each row's key instead of writing it")
	flags.StringVar(&ttl, "ttl", "", "expire each key this `duration` after the import began, such as 90s, 24h or 7d")
	flags.StringSliceVar(&fieldTTLs, "field-ttl", nil, "expire single fields, each given as `name=duration`")
	flags.StringVar(&options.VersionField, "version-field", "", "apply a row only if this integer `field` is not lower than the stored one")
	flags.IntVar(&options.RowsPerSecond, "rate", 0, "send at most `N` rows a second")
	flags.BoolVar(&options.Resume, "resume", false, "carry on an import of the same files that was stopped or killed")
	flags.StringVar(&options.ID, "import-id", "", "record progress under this `name` instead of one made from the paths and --key")
	flags.DurationVar(&options.ReconnectFor, "reconnect-for", 5*time.Minute, "how long to wait for a server that went away")
	completeFlag(cmd, "mode", "replace", "merge", "insert")

	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		switch {
		case options.Delete:
			err = refuseIgnored(flags, "delete", "fields", "exclude", "set", "mode", "ttl", "field-ttl")
		case options.Fields != nil:
			err = refuseIgnored(flags, "fields", "exclude")
		}
		if err == nil && options.DryRun {
			err = refuseIgnored(flags, "dry-run", "resume")
		}
		if err != nil {
			return err
		}
		var isKnown bool
		if options.Mode, isKnown = importModes[mode]; !isKnown {
			return fmt.Errorf("--mode %q is not replace, merge or insert", mode)
		}
		if options.RowsPerSecond < 0 || options.ReconnectFor <= 0 {
			return errors.New("--rate and --reconnect-for must be positive")
		}
		if flags.Changed("ttl") {
			if options.TTL, err = parseTTL(ttl); err != nil {
				return fmt.Errorf("--ttl: %w", err)
			}
		}
		if options.FieldTTLs, err = parsePairs("--field-ttl", fieldTTLs, parseTTL); err != nil {
			return err
		}
		if options.Set, err = parsePairs("--set", constants, func(value string) (string, error) { return value, nil }); err != nil {
			return err
		}
		return source.run(cmd, paths, func(client *ingot.Client, observer load.Observer) (*importOutcome, error) {
			account, err := load.Rows(cmd.Context(), client, options, observer)
			if account == nil {
				return nil, err
			}
			switch {
			case account.CanResume && errors.Is(err, load.ErrRejects):
				err = fmt.Errorf("%w (mend the file, or carry on with --resume --max-rejects N --rejects FILE)", err)
			case account.CanResume:
				err = fmt.Errorf("%w (while the files stay as they are, --resume carries on after row %d)", err, account.Rows)
			}
			return &importOutcome{account, account.Rows - account.PassedOver, account.Rejected, describeRows(account)}, err
		})
	}
	return cmd
}

var importModes = map[string]ingot.ImportMode{"replace": ingot.Replace, "merge": ingot.Merge, "insert": ingot.Insert}

func describeRows(account *load.RowAccount) string {
	line := fmt.Sprintf("%s: %d written, %d skipped, %d deleted, %d rejected",
		countOf(account.Rows, "row"), account.Written, account.Skipped, account.Deleted, account.Rejected)
	if account.RepeatedKeys > 0 {
		line += fmt.Sprintf("; %d with a duplicate key", account.RepeatedKeys)
	}
	if account.PassedOver > 0 {
		line += fmt.Sprintf("; %d from earlier runs", account.PassedOver)
	}
	return line
}

// parseTTL reads a Go duration, or a whole number of days.
func parseTTL(text string) (time.Duration, error) {
	ttl, err := time.ParseDuration(text)
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		ttl = time.Duration(count) * 24 * time.Hour
	}
	if err != nil || ttl <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration such as 90s, 24h or 7d", text)
	}
	return ttl, nil
}

func parsePairs[Value any](flag string, pairs []string, parse func(string) (Value, error)) (map[string]Value, error) {
	values := map[string]Value{}
	for _, pair := range pairs {
		name, text, isPair := strings.Cut(pair, "=")
		if _, isRepeated := values[name]; !isPair || isRepeated {
			return nil, fmt.Errorf("%s %q is not name=value with a name of its own", flag, pair)
		}
		value, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		values[name] = value
	}
	return values, nil
}
