package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/transform"
)

// titleLines is how far down a misplaced header is looked for, to name the flag that reaches it.
const titleLines = 50

// sample is one record from the top of a file, read with some delimiter.
type sample struct {
	cells      []string // without the spaces around those that are not quoted
	start, end int
	flaw       quoteFlaw
	isPadded   bool // a space follows every delimiter
}

func openCSV(file *Reader, source *textSource, options Options) (*csvReader, error) {
	r := &csvReader{source: source, isLoose: options.Quotes == QuotesLoose, null: options.Null}
	r.scanner = csvScanner{lineEnd: source.lineEnd, hasQuotes: options.Quotes != QuotesNone}
	top, err := r.chooseDelimiter(options)
	if err != nil {
		return nil, err
	}
	headerLine := ""
	if r.header = options.Columns; r.header == nil {
		if err := r.checkHeader(top[0], options); err != nil {
			return nil, err
		}
		r.header, headerLine = top[0].cells, string(source.rest[top[0].start:top[0].end])
		source.take(min(top[0].end+1, len(source.rest)))
		if options.Delimiter == "" && len(top) == 2 && top[0].isPadded && top[1].isPadded {
			r.scanner.isPadded = true
			file.Notes = append(file.Notes, fmt.Sprintf(
				"%s has a space after each delimiter, which is left out; --delimiter %q keeps it", file.Name, r.scanner.delimiter))
		}
	}
	r.width = len(r.header)
	for len(r.header) > 1 && r.header[len(r.header)-1] == "" && !strings.HasSuffix(strings.TrimSpace(headerLine), `""`) {
		r.header = r.header[:len(r.header)-1]
	}
	decoder, _, _ := options.decoding()
	r.describeOrigin(headerLine, decoder != transform.Nop)
	return r, nil
}

func delimitersFor(options Options) string {
	switch {
	case options.Delimiter != "":
		return options.delimiter()
	case options.Format == "tsv":
		return "\t"
	}
	return ",;\t|"
}

// chooseDelimiter sets the delimiter under which the top of the file looks most like the table that
// is asked for, and returns the first two records.
func (r *csvReader) chooseDelimiter(options Options) ([]sample, error) {
	delimiters := delimitersFor(options)
	line, _, _ := bytes.Cut(r.source.rest, []byte{r.source.lineEnd})
	if declared, ok := bytes.CutPrefix(bytes.TrimRight(line, "\r"), []byte("sep=")); ok && len(declared) == 1 && declared[0] < 0x80 && declared[0] != '"' {
		delimiters = string(declared) // Excel's own way of naming it.
		r.source.take(min(len(line)+1, len(r.source.rest)))
	}
	var best []sample
	bestScore, rival := -1, byte(0)
	for _, delimiter := range []byte(delimiters) {
		top, err := r.readSamples(delimiter, 2)
		if err != nil {
			return nil, err
		}
		if len(top) == 0 {
			continue
		}
		if score := scoreDelimiter(top, options); score > bestScore {
			best, bestScore, rival, r.scanner.delimiter = top, score, 0, delimiter
		} else if score == bestScore && len(top[0].cells) > 1 {
			rival = delimiter
		}
	}
	if best == nil {
		return nil, ErrEmpty
	}
	if rival != 0 && (options.Columns != nil || missingFrom(best[0].cells, options.Needed) == "") {
		return nil, r.source.errorf("the delimiter could be %q or %q; name it with --delimiter", r.scanner.delimiter, rival)
	}
	return best, nil
}

func scoreDelimiter(top []sample, options Options) (score int) {
	first := top[0].cells
	fits := missingFrom(first, options.Needed) == ""
	if options.Columns != nil {
		fits = len(first) == len(options.Columns)
	}
	isRegular := len(first) > 1 && len(top[len(top)-1].cells) == len(first)
	for _, isMet := range []bool{fits, len(first) > 1, top[0].flaw == quotesSound, isRegular} {
		if score *= 2; isMet {
			score++
		}
	}
	return score
}

// missingFrom returns the first needed column that the names lack, or "".
func missingFrom(names, needed []string) string {
	for _, want := range needed {
		if want != "" && Find(names, want) == nil {
			return want
		}
	}
	return ""
}

// readSamples returns the first records that are not blank, without taking them from the source. It
// waits only for those that decide the delimiter.
func (r *csvReader) readSamples(delimiter byte, count int) ([]sample, error) {
	for {
		samples := r.cutSamples(delimiter, count)
		if r.source.isEnded || len(samples) >= 2 || len(samples) == 1 && len(r.source.rest) >= batchBytes/2 {
			return samples, nil
		}
		if err := r.source.extend(); err != nil {
			return nil, err
		}
	}
}

func (r *csvReader) cutSamples(delimiter byte, count int) (samples []sample) {
	s := csvScanner{delimiter: delimiter, lineEnd: r.scanner.lineEnd, hasQuotes: r.scanner.hasQuotes, isPadded: delimiter != ' '}
	s.index(append(append(make([]byte, 0, len(r.source.rest)+textPadding), r.source.rest...), s.lineEnd))
	cells := make([]span, MaxColumns+1)
	for start := 0; start < s.length && len(samples) < count; {
		width, end, flaw := s.cut(cells, start)
		if end == s.length && !r.source.isEnded {
			break
		}
		if !s.isBlank(start, end) {
			next := sample{start: start, end: end, flaw: flaw}
			for _, cell := range cells[:min(width, len(cells))] {
				text := string(s.text[cell.start:cell.end])
				if !s.isQuoted(cell) {
					text = strings.TrimSpace(text)
				}
				next.cells = append(next.cells, text)
			}
			next.isPadded = width > 1 && bytes.Count(s.text[start:end], []byte{delimiter, ' '}) >= width-1 &&
				!slices.ContainsFunc(cells[1:len(next.cells)], s.followsDelimiter)
			samples = append(samples, next)
		}
		start = end + 1
	}
	return samples
}

// followsDelimiter reports whether a cell, or its opening quote, comes straight after the delimiter.
func (s *csvScanner) followsDelimiter(cell span) bool {
	before := int(cell.start) - 1
	if s.isQuoted(cell) {
		before--
	}
	return before >= 0 && before < s.length && s.text[before] == s.delimiter
}

func (r *csvReader) checkHeader(header sample, options Options) error {
	line := r.source.rest[header.start:header.end]
	if bytes.IndexByte(line, 0) >= 0 && missingFrom(header.cells, options.Needed) != "" {
		return r.source.errorf("the header has NUL bytes; if the file is UTF-16 without a byte-order mark, use --encoding utf-16le")
	}
	if cause := r.source.check(line); cause != "" {
		return r.source.errorf("the header %s", cause)
	}
	if len(header.cells) > MaxColumns {
		return r.source.errorf("the header has more than the limit of %d columns", MaxColumns)
	}
	missing := missingFrom(header.cells, options.Needed)
	if missing != "" {
		for _, delimiter := range []byte(delimitersFor(options)) {
			for _, below := range r.cutSamples(delimiter, titleLines) {
				if missingFrom(below.cells, options.Needed) == "" {
					above := r.source.line - 1 + int64(bytes.Count(r.source.rest[:below.start], []byte{r.source.lineEnd}))
					return r.source.errorf("there is no column %q, but line %d has it; if that is the header, use --skip-lines %d", missing, above+1, above)
				}
			}
		}
	}
	if header.flaw == quoteUnclosed {
		return r.source.errorf(unclosedQuoteCause)
	}
	if header.flaw == quoteStray && !r.isLoose {
		return r.source.errorf("the header %s", strayQuoteCause)
	}
	if missing != "" {
		return r.source.errorf("there is no column %q; the header has %s (if that is not the header, see --delimiter, --skip-lines and --columns)",
			missing, Describe(header.cells))
	}
	return nil
}
