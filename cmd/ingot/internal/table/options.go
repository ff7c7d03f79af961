package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The values of Options.Quotes.
const (
	// QuotesStrict takes a quote only around a cell, or doubled inside such a cell.
	QuotesStrict = "strict"
	// QuotesLoose keeps a cell with a stray quote as it is written.
	QuotesLoose = "loose"
	// QuotesNone treats a quote as any other character.
	QuotesNone = "none"
)

// Options settle how a file is read. The zero value suits most files.
type Options struct {
	// Format is csv, tsv, jsonl, json or parquet. Empty goes by the name, then the first bytes.
	Format string
	// Encoding is a WHATWG label, or "binary" for any bytes. A byte-order mark overrides it.
	Encoding string
	// Delimiter is one ASCII character, `\t` or "tab". Empty takes it from the header.
	Delimiter string
	Quotes    string
	// Null is the unquoted CSV cell that means absent.
	Null *string
	// SkipLines is how many lines precede the header or first record.
	SkipLines int
	// Columns names the columns of a CSV file that has no header.
	Columns []string
	// Needed are columns that the caller cannot do without. They help to tell the header.
	Needed []string
}

// Check reports an option that has no meaning.
func (o *Options) Check() error {
	if !slices.Contains([]string{"", "csv", "tsv", "jsonl", "json", "parquet"}, o.Format) {
		return fmt.Errorf("--format %q is not csv, tsv, jsonl, json or parquet", o.Format)
	}
	if !slices.Contains([]string{"", QuotesStrict, QuotesLoose, QuotesNone}, o.Quotes) {
		return fmt.Errorf("--quotes %q is not strict, loose or none", o.Quotes)
	}
	if d := o.delimiter(); len(d) > 1 || strings.ContainsAny(d, "\"\r\n") || d > "\x7f" {
		return fmt.Errorf(`--delimiter %q is not one ASCII character, such as ';' or '\t'`, o.Delimiter)
	}
	if o.SkipLines < 0 {
		return errors.New("--skip-lines cannot be negative")
	}
	_, _, err := o.decoding()
	return err
}

func (o *Options) delimiter() string {
	if o.Delimiter == `\t` || o.Delimiter == "tab" {
		return "\t"
	}
	return o.Delimiter
}

// decoding returns the decoder for text without a byte-order mark, and the check of its output.
func (o *Options) decoding() (transform.Transformer, textCheck, error) {
	switch o.Encoding {
	case "":
		return transform.Nop, checkUTF8, nil
	case "binary":
		return transform.Nop, func([]byte) string { return "" }, nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, nil, fmt.Errorf("--encoding %q is not known; examples are windows-1252, shift_jis, utf-16le and binary", o.Encoding)
	}
	if named == unicode.UTF8 {
		return transform.Nop, checkUTF8, nil // Its decoder would replace bad bytes without a word.
	}
	return named.NewDecoder(), checkDecoded, nil
}
