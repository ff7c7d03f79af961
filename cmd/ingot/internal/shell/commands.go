// Package shell speaks Redis's command syntax to Ingot's typed API, and prints what redis-cli would.
//
// Most commands are one operation: [Translate] gives it, with the way to turn its result into a
// Redis reply. A [Session] sends those, and runs the few commands that are something else.
package shell

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Call is a command as an operation, which can go alone, in a batch or in a transaction.
type Call struct {
	Operation   *pb.Operation
	reply       func(*pb.Result) Reply
	plainErrors bool
}

// withPlainErrors is for the commands in which Redis reports a wrong type as ERR.
func (c Call) withPlainErrors() Call {
	c.plainErrors = true
	return c
}

// Reply turns the result of the call's operation into Redis's reply.
func (c Call) Reply(result *pb.Result) Reply {
	switch failure := result.GetError(); {
	case failure == nil:
		return c.reply(result)
	case c.plainErrors:
		return refusef("%s", failure.GetMessage())
	default:
		return refusalOf(failure)
	}
}

// command is a row of the command table.
type command struct {
	// usage starts with the name. It is also the grammar of the options: each [A|B value] lists
	// alternatives, and says which of them take a value.
	usage string
	// Exactly one of translate and run is set. run is for what is not one operation.
	translate func(*arguments) Call
	run       func(*Session, context.Context, *arguments) (Reply, error)
	// noRepeats refuses an option that is given twice.
	noRepeats bool
}

// syntax is a command with its usage parsed.
type syntax struct {
	command
	options map[string]option
}

type option struct {
	takesValue   bool
	alternatives []string // the option itself among them
}

// commands is the command table by name. init fills it, because HELP is in it and reads it.
var commands = map[string]*syntax{}

func init() {
	optionGroup := regexp.MustCompile(`\[([A-Z][^][]*)\]`)
	for _, row := range slices.Concat(hashCommands, stringCommands, bitmapCommands, keyCommands, sessionCommands) {
		parsed := &syntax{command: row, options: map[string]option{}}
		for _, group := range optionGroup.FindAllStringSubmatch(row.usage, -1) {
			choices := strings.Split(group[1], "|")
			names := make([]string, len(choices))
			for i, choice := range choices {
				name, _, takesValue := strings.Cut(choice, " ")
				names[i], parsed.options[name] = name, option{takesValue, names}
			}
		}
		name, _, _ := strings.Cut(row.usage, " ")
		commands[name] = parsed
	}
}

// Names lists the commands in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(commands)) }

// Translate turns the words of a command, of which there must be some, into a call. For bad syntax,
// or a command that only a [Session] can run, it returns a refusal instead.
func Translate(words []string) (Call, Refusal) {
	syntax := commands[upper(words[0])]
	if syntax == nil {
		return Call{}, refusef("unknown command %s; HELP lists the commands", mention(words[0]))
	}
	if syntax.translate == nil {
		return Call{}, refusef("%s is not a single operation", upper(words[0]))
	}
	a := &arguments{syntax: syntax, words: words[1:]}
	call := syntax.translate(a)
	if fault := a.finish(); fault != "" {
		return Call{}, fault
	}
	return call, ""
}

// unlessMissing is for the commands in which Redis looks at the key before the options: on a missing
// key, a fault in them goes unreported. It takes that fault over from a.
func unlessMissing(a *arguments, key *string, whenMissing Reply) Call {
	fault := a.finish()
	a.fault, a.words = "", nil
	return newCall(&pb.ExistsRequest{Keys: []string{*key}}, func(r *pb.ExistsResponse) Reply {
		if r.GetCount() == 0 {
			return whenMissing
		}
		return fault
	})
}
