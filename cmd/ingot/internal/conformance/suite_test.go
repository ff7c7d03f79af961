package conformance

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/testing/protocmp"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/ingottest"
)

// goCases holds the cases written in Go, by name. Each file adds its own.
var goCases = map[string]func(*store){}

func TestConformance(t *testing.T) {
	cases := maps.Clone(goCases)
	for _, script := range allScripts(t) {
		for _, section := range script.sections {
			name := script.name + "/" + section.name
			if cases[name] != nil {
				t.Fatalf("two cases are named %s", name)
			}
			cases[name] = func(s *store) { s.play(section, s.playRPC) }
		}
	}
	for _, target := range targets {
		t.Run(target.name, func(t *testing.T) {
			for name := range target.differences {
				if cases[name] == nil {
					t.Errorf("the difference %s names no case", name)
				}
			}
			server := ingottest.Start(t, target.start(t)...)
			for _, name := range slices.Sorted(maps.Keys(cases)) {
				t.Run(name, func(t *testing.T) {
					if why, differs := target.differences[name]; differs {
						t.Skip(why)
					}
					s := &store{T: t, target: target, server: server}
					s.connect()
					s.do("FLUSHALL")
					cases[name](s)
				})
			}
		})
	}
}

// store is one case's view of a running server.
type store struct {
	*testing.T
	target target
	server *ingottest.Process

	conn    *grpc.ClientConn
	hashes  pb.HashServiceClient
	bitmaps pb.BitmapServiceClient
	keys    pb.KeysServiceClient
	batches pb.BatchServiceClient
	imports pb.ImportServiceClient
}

func (s *store) connect() {
	client, err := ingot.Dial(s.server.Addr)
	s.check(err)
	s.Cleanup(func() { _ = client.Close() })
	s.conn = client.Conn()
	s.hashes, s.bitmaps, s.keys = pb.NewHashServiceClient(s.conn), pb.NewBitmapServiceClient(s.conn), pb.NewKeysServiceClient(s.conn)
	s.batches, s.imports = pb.NewBatchServiceClient(s.conn), pb.NewImportServiceClient(s.conn)
}

// restart starts the server again, after kill -9 or a clean stop.
func (s *store) restart(kill bool) {
	s.check(s.conn.Close())
	if kill {
		s.server.Kill()
	}
	s.server.Restart()
	s.connect()
}

func (s *store) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *store) equal(what string, got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		s.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// do runs a Redis command that must not be refused.
func (s *store) do(words ...string) shell.Reply {
	s.Helper()
	reply, err := shell.NewSession(s.conn).Do(s.Context(), words)
	s.check(err)
	if _, refused := reply.(shell.Refusal); refused {
		s.Fatalf("%.200q: %v", words, reply)
	}
	return reply
}

// operation translates a Redis command whose syntax is good.
func operation(words ...string) *pb.Operation {
	call, refusal := shell.Translate(words)
	if refusal != "" {
		panic(refusal)
	}
	return call.Operation
}
