package shell

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// The commands themselves are tested against a real server and a real Redis, in package conformance.

func FuzzLine(f *testing.F) {
	for _, name := range Names() {
		usage := commands[name].usage
		f.Add(usage)
		f.Add(strings.NewReplacer("[", "", "]", "", "|", " ", "count", "1", "seconds", "10").Replace(usage))
		f.Add(name + ` k 1 "\xff"`)
	}
	f.Add(`BITFIELD k OVERFLOW SAT SET i8 #9223372036854775807 1 GET "" 0`)
	f.Add(`SET 'a\'b' "\x4\n\q" PXAT 9223372036854775807`)
	f.Fuzz(func(t *testing.T, line string) {
		if words, err := splitWords(quoteWord(line)); err != nil || !slices.Equal(words, []string{line}) {
			t.Fatalf("%s reads back as %q, %v", quoteWord(line), words, err)
		}
		words, err := splitWords(line)
		if err != nil || len(words) == 0 {
			return
		}
		call, refusal := Translate(words)
		if refusal != "" {
			if strings.ContainsFunc(string(refusal), func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Fatalf("the refusal %q is not fit for a terminal", refusal)
			}
			return
		}
		if _, err := proto.Marshal(call.Operation); err != nil || call.Operation.GetKind() == nil {
			t.Fatalf("%q became %v, which cannot be sent: %v", words, call.Operation, err)
		}
	})
}

func TestEveryOperationHasARoute(t *testing.T) {
	operations := new(pb.Operation).ProtoReflect().Descriptor().Fields()
	for i := range operations.Len() {
		if route := routes[operations.Get(i).Message().FullName()]; route.method == "" || route.result == nil {
			t.Errorf("%s has no RPC or no result", operations.Get(i).Name())
		}
	}
}

func TestRounding(t *testing.T) {
	for _, c := range []struct {
		leftMs     int
		key, field Integer
	}{{1, 0, 1}, {499, 0, 1}, {500, 1, 1}, {1000, 1, 1}, {1001, 1, 2}, {1500, 2, 2}} {
		lifetime := &pb.Lifetime{State: pb.LifetimeState_LIFETIME_STATE_EXPIRING, Ttl: durationpb.New(time.Duration(c.leftMs) * time.Millisecond)}
		if key, field := seconds.keyTime(lifetime), seconds.fieldTime(lifetime); key != c.key || field != c.field {
			t.Errorf("%d ms: TTL %v and HTTL %v, want %v and %v", c.leftMs, key, field, c.key, c.field)
		}
	}
}
