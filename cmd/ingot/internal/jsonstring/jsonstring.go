// Package jsonstring writes JSON strings with the fewest escapes, and leaves all other bytes alone.
// encoding/json would turn those that are not UTF-8 into U+FFFD without a word.
package jsonstring

import (
	"fmt"
	"unicode/utf8"
)

var escapes = func() (table [256]string) {
	for b := range ' ' {
		table[b] = fmt.Sprintf(`\u%04x`, b)
	}
	table['"'], table['\\'] = `\"`, `\\`
	table['\b'], table['\t'], table['\n'], table['\f'], table['\r'] = `\b`, `\t`, `\n`, `\f`, `\r`
	return table
}()

// Append appends text in quotes.
func Append(dst, text []byte) []byte {
	return append(AppendEscaped(append(dst, '"'), text), '"')
}

// AppendEscaped appends what stands between the quotes.
func AppendEscaped(dst, text []byte) []byte {
	start := 0
	for i, b := range text {
		if escape := escapes[b]; escape != "" {
			dst, start = append(append(dst, text[start:i]...), escape...), i+1
		}
	}
	return append(dst, text[start:]...)
}

// IsPlain reports whether text is ASCII with nothing to escape.
func IsPlain(text []byte) bool {
	for _, b := range text {
		if b >= utf8.RuneSelf || escapes[b] != "" {
			return false
		}
	}
	return true
}
