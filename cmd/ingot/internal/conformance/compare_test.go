package conformance

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
)

// sameReply compares Ingot's reply with Redis's, allowing only for wording, order that Redis does not
// promise, chance, and the time between the two runs.
func sameReply(c command, got, want shell.Reply) bool {
	gotRefusal, gotRefused := got.(shell.Refusal)
	wantRefusal, wantRefused := want.(shell.Refusal)
	if gotRefused || wantRefused {
		class := func(r shell.Refusal) string { return strings.Fields(string(r))[0] }
		return gotRefused && wantRefused && (c.doubtful || class(gotRefusal) == class(wantRefusal))
	}
	gotArray, _ := got.(shell.Array)
	wantArray, _ := want.(shell.Array)
	switch name := c.words[0]; name {
	case "HGETALL":
		return sameGroups(gotArray, wantArray, true)
	case "HKEYS", "HVALS", "KEYS":
		return sameGroups(gotArray, wantArray, false)
	case "HSCAN":
		return gotArray[0] == wantArray[0] &&
			sameGroups(gotArray[1].(shell.Array), wantArray[1].(shell.Array), !slices.Contains(c.words, "NOVALUES"))
	case "HRANDFIELD", "RANDOMKEY":
		if slices.Contains(c.words, everyField) {
			return sameGroups(gotArray, wantArray, slices.Contains(c.words, "WITHVALUES"))
		}
		return reflect.TypeOf(got) == reflect.TypeOf(want) && len(gotArray) == len(wantArray)
	case "TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME":
		return sameTime(name, got, want)
	case "HTTL", "HPTTL", "HEXPIRETIME", "HPEXPIRETIME":
		return slices.EqualFunc(gotArray, wantArray, func(got, want shell.Reply) bool { return sameTime(name[1:], got, want) })
	}
	return reflect.DeepEqual(got, want)
}

// sameGroups compares elements, or pairs of them, in any order.
func sameGroups(got, want shell.Array, inPairs bool) bool {
	if len(got) != len(want) {
		return false
	}
	surplus := map[[2]shell.Reply]int{}
	for i := 0; i < len(got); i++ {
		first := i
		if inPairs {
			i++
		}
		surplus[[2]shell.Reply{got[first], got[i]}]++
		surplus[[2]shell.Reply{want[first], want[i]}]--
	}
	for _, count := range surplus {
		if count != 0 {
			return false
		}
	}
	return true
}

// sameTime is exact but where a clock had a part. Generated relative times differ by far more than
// the slack.
func sameTime(name string, got, want shell.Reply) bool {
	const slackMs = 600_000
	a, b := got.(shell.Integer), want.(shell.Integer)
	if name[0] != 'P' {
		a, b = a*1000, b*1000
	}
	if b < 0 || b >= farFutureMs {
		return a == b
	}
	return a > 0 && max(a-b, b-a) <= slackMs
}
