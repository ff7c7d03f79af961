package shell

import (
	"errors"
	"strconv"
	"strings"
)

// errQuotes reports a quote that is left open, or closed in the middle of a word.
var errQuotes = errors.New("unbalanced quotes")

const (
	blanks = " \t\r\n\v\f"
	// wordEnds is narrower than blanks: redis-cli keeps \v and \f inside a bare word.
	wordEnds = " \t\r\n"

	// Each byte of escaped is written as a backslash and the matching byte of escapes.
	escaped = "\n\r\t\a\b\"\\"
	escapes = `nrtab"\`
)

// splitWords cuts a line into words as redis-cli does. Double quotes understand \xNN, \n, \r, \t, \a and
// \b; single quotes understand only \'.
func splitWords(line string) ([]string, error) {
	var words []string
	for {
		if line = strings.TrimLeft(line, blanks); line == "" {
			return words, nil
		}
		end := strings.IndexAny(line, wordEnds+`"'`)
		if end < 0 {
			return append(words, line), nil
		}
		word := line[:end]
		if line = line[end:]; line[0] == '"' || line[0] == '\'' {
			quoted, rest, err := unquote(line)
			if err != nil {
				return nil, err
			}
			word, line = word+quoted, rest
		}
		words = append(words, word)
	}
}

// unquote reads the quoted text that line starts with.
func unquote(line string) (text, rest string, err error) {
	var word []byte
	quote := line[0]
	for rest = line[1:]; rest != ""; {
		next, width := rest[0], 1
		switch {
		case next == quote:
			if len(rest) > 1 && strings.IndexByte(blanks, rest[1]) < 0 {
				return "", "", errQuotes
			}
			return string(word), rest[1:], nil
		case quote == '"' && next == '\\' && len(rest) > 1:
			next, width = unescape(rest)
		case strings.HasPrefix(rest, `\'`):
			next, width = '\'', 2
		}
		word, rest = append(word, next), rest[width:]
	}
	return "", "", errQuotes
}

// unescape reads the backslash sequence that text starts with. An unknown one is its second byte.
func unescape(text string) (value byte, width int) {
	if text[1] == 'x' && len(text) >= 4 {
		if code, err := strconv.ParseUint(text[2:4], 16, 8); err == nil {
			return byte(code), 4
		}
	}
	if i := strings.IndexByte(escapes, text[1]); i >= 0 {
		return escaped[i], 2
	}
	return text[1], 2
}

// quoteWord writes any bytes as redis-cli prints them: printable ASCII, which splitWords reads back.
func quoteWord(text string) string {
	const hexDigits = "0123456789abcdef"
	out := append(make([]byte, 0, len(text)+2), '"')
	for _, b := range []byte(text) {
		switch i := strings.IndexByte(escaped, b); {
		case i >= 0:
			out = append(out, '\\', escapes[i])
		case b < ' ' || b > '~':
			out = append(out, '\\', 'x', hexDigits[b>>4], hexDigits[b&15])
		default:
			out = append(out, b)
		}
	}
	return string(append(out, '"'))
}
