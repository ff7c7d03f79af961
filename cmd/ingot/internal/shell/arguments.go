package shell

import (
	"strings"
	"unicode/utf8"

	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// arguments reads a command's words from left to right. It keeps the first fault and then returns
// zero values, so that a translation reads as a plain list of what the command takes.
//
// Only Redis's syntax is checked here. Whatever a request can express is left to the server, so that
// the shell answers as any other client would be answered.
type arguments struct {
	syntax  *syntax
	words   []string
	options map[string]string // by upper-case name
	fault   Refusal
}

func (a *arguments) failf(format string, args ...any) {
	if a.fault == "" {
		a.fault = refusef(format, args...)
	}
}

func (a *arguments) failUsage(problem string) { a.failf("%s; usage: %s", problem, a.syntax.usage) }

func (a *arguments) more() bool { return a.fault == "" && len(a.words) > 0 }

// finish refuses any word that is left, and returns the command's first fault.
func (a *arguments) finish() Refusal {
	if a.more() {
		a.failUsage("unexpected argument " + mention(a.words[0]))
	}
	return a.fault
}

func (a *arguments) word() string {
	if !a.more() {
		a.failUsage("too few arguments")
		return ""
	}
	word := a.words[0]
	a.words = a.words[1:]
	return word
}

func (a *arguments) keyword() string { return upper(a.word()) }

// upper folds ASCII only. Unicode's folding would take "ſet" for SET.
func upper(word string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, word)
}

// asText checks a word that the API carries as a string.
func (a *arguments) asText(word string) string {
	if !utf8.ValidString(word) {
		a.failf("%s is not UTF-8; only values can hold any bytes", mention(word))
	}
	return word
}

func (a *arguments) text() string { return a.asText(a.word()) }

// name reads a key or a field name.
func (a *arguments) name() *string { return new(a.text()) }

// names reads one or more names, up to the end.
func (a *arguments) names() []string { return oneOrMore(a, a.text) }

func oneOrMore[T any](a *arguments, read func() T) []T {
	items := []T{read()}
	for a.more() {
		items = append(items, read())
	}
	return items
}

// counted reads a positive count, then that many items.
func counted[T any](a *arguments, read func() T) []T {
	count := a.integer()
	if count < 1 {
		a.failUsage("the count must be positive")
	}
	var items []T
	for ; count > 0 && a.fault == ""; count-- {
		items = append(items, read())
	}
	return items
}

func asValue(word string) *pb.Value {
	return &pb.Value{Kind: &pb.Value_Binary{Binary: []byte(word)}}
}

func (a *arguments) value() *pb.Value { return asValue(a.word()) }

func (a *arguments) asInteger(word string) int64 {
	n, err := number.ParseInt(word)
	if err != nil {
		a.failf("%s is not a 64-bit integer", mention(word))
	}
	return n
}

func (a *arguments) integer() int64 { return a.asInteger(a.word()) }

func (a *arguments) asOffset(word string) uint64 {
	n := a.asInteger(word)
	if n < 0 {
		a.failf("offset %d is negative", n)
	}
	return uint64(n)
}

func (a *arguments) offset() *uint64 { return new(a.asOffset(a.word())) }

// readOptions reads options in any order, and stops before a word that is none. Alternatives exclude
// each other. Of a repeated option the last counts, unless the command takes no repeats.
func (a *arguments) readOptions() {
	for a.more() {
		name := upper(a.words[0])
		option, known := a.syntax.options[name]
		if !known {
			return
		}
		a.word()
		for _, other := range option.alternatives {
			switch {
			case !a.has(other):
			case other != name:
				a.failUsage(name + " cannot go with " + other)
			case a.syntax.noRepeats:
				a.failUsage(name + " is given twice")
			}
		}
		if a.options == nil {
			a.options = map[string]string{}
		}
		if a.options[name] = ""; option.takesValue {
			a.options[name] = a.word()
		}
	}
}

func (a *arguments) has(option string) bool {
	_, given := a.options[option]
	return given
}

// optional converts the value of an option, or returns nil without one.
func optional[T any](a *arguments, option string, convert func(string) T) *T {
	if !a.has(option) {
		return nil
	}
	return new(convert(a.options[option]))
}
