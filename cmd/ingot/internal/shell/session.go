package shell

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

var sessionCommands = []command{
	{usage: "PING [message]", run: (*Session).ping},
	{usage: "ECHO message", run: (*Session).echo},
	{usage: "INFO [section]...", run: (*Session).info},
	{usage: "KEYS pattern", run: (*Session).keys},
	{usage: "HIMPORT PREPARE name field... | SET key name value... | DISCARD name | DISCARDALL", run: (*Session).hImport},
	{usage: "HELP [command]", run: (*Session).help},
}

// Session is what a connection is to Redis: it runs commands one after another, and holds the
// field-sets of HIMPORT. It is not safe for concurrent use.
type Session struct {
	conn      grpc.ClientConnInterface
	fieldSets map[string][]string
}

// NewSession starts a session on a connection, which stays the caller's to close.
func NewSession(conn grpc.ClientConnInterface) *Session {
	return &Session{conn: conn, fieldSets: map[string][]string{}}
}

// Do runs the command that words spell, of which there must be some. Bad syntax and whatever the
// server refuses come back as a [Refusal]. The error is for a command that got no answer from Ingot.
func (s *Session) Do(ctx context.Context, words []string) (Reply, error) {
	if syntax := commands[upper(words[0])]; syntax != nil && syntax.run != nil {
		reply, err := syntax.run(s, ctx, &arguments{syntax: syntax, words: words[1:]})
		if failure := Failure(err); failure != nil {
			return refusalOf(failure), nil
		}
		return reply, err
	}
	call, refusal := Translate(words)
	if refusal != "" {
		return refusal, nil
	}
	result, err := invoke(ctx, s.conn, call.Operation)
	if err != nil {
		return nil, err
	}
	return call.Reply(result), nil
}

func (s *Session) ping(ctx context.Context, a *arguments) (Reply, error) {
	if a.more() {
		return s.echo(ctx, a)
	}
	return Status("PONG"), s.reach(ctx)
}

func (s *Session) echo(ctx context.Context, a *arguments) (Reply, error) {
	message := a.word()
	if fault := a.finish(); fault != "" {
		return fault, nil
	}
	return Bulk(message), s.reach(ctx)
}

// reach makes a round trip that also needs the caller's token to be good.
func (s *Session) reach(ctx context.Context) error {
	_, err := pb.NewAdminServiceClient(s.conn).Info(ctx, &pb.InfoRequest{})
	return err
}

// info keeps Redis's layout, and Redis's names for the figures that mean the same.
func (s *Session) info(ctx context.Context, a *arguments) (Reply, error) {
	info, err := pb.NewAdminServiceClient(s.conn).Info(ctx, &pb.InfoRequest{})
	if err != nil {
		return nil, err
	}
	sections := []struct{ name, body string }{
		{"Server", fmt.Sprintf("ingot_version:%s\nbackend:%s\nuptime_in_seconds:%d",
			info.GetVersion(), info.GetBackend(), info.GetUptime().GetSeconds())},
		{"Memory", fmt.Sprintf("used_memory:%d\nmaxmemory:%d\nfield_sets:%d",
			info.GetMemoryBytes(), info.GetMaxMemoryBytes(), info.GetFieldSets())},
		{"Persistence", fmt.Sprintf("durability:%s\ndisk_bytes:%d\nsnapshots:%d\nfailure:%s",
			info.GetDurability(), info.GetDiskBytes(), info.GetSnapshots(), info.GetFailure())},
		{"Keyspace", fmt.Sprintf("db0:keys=%d", info.GetKeys())},
	}
	var shown []string
	for _, section := range sections {
		selects := func(word string) bool {
			return slices.Contains([]string{upper(section.name), "ALL", "DEFAULT", "EVERYTHING"}, upper(word))
		}
		if len(a.words) == 0 || slices.ContainsFunc(a.words, selects) {
			shown = append(shown, "# "+section.name+"\n"+section.body)
		}
	}
	return Status(strings.Join(shown, "\n\n")), nil
}

// keys scans to the end, so that unlike Redis's it holds up no other client.
func (s *Session) keys(ctx context.Context, a *arguments) (Reply, error) {
	request := &pb.ScanRequest{Pattern: a.name()}
	if fault := a.finish(); fault != "" {
		return fault, nil
	}
	var keys []string
	for more := true; more; more = request.Cursor != "" {
		page, err := pb.NewKeysServiceClient(s.conn).Scan(ctx, request)
		if err != nil {
			return nil, err
		}
		keys, request.Cursor = append(keys, page.GetKeys()...), page.GetCursor()
	}
	slices.Sort(keys)
	return arrayOf(slices.Compact(keys), bulk), nil
}

func (*Session) help(_ context.Context, a *arguments) (Reply, error) {
	names := Names()
	if a.more() {
		names = []string{a.keyword()}
	}
	if fault := a.finish(); fault != "" {
		return fault, nil
	}
	usages := make([]string, len(names))
	for i, name := range names {
		if commands[name] == nil {
			return refusef("unknown command %s", mention(name)), nil
		}
		usages[i] = commands[name].usage
	}
	return Status(strings.Join(usages, "\n")), nil
}
