package server_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/ingotdb/ingot/engine"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/local"
)

// startMs is where the clock of an in-process server starts: 2030-01-01T00:00:00Z.
const startMs = 1_893_456_000_000

// fixture is an in-process server over a real store, with a clock that only the test moves.
type fixture struct {
	client
	server *server.Server
	addr   string
	nowMs  atomic.Int64
}

type setup struct {
	options server.Options
	// wrap stands between the server and the store.
	wrap     func(backend.Backend) backend.Backend
	notReady bool
}

func serve(t testing.TB) *fixture { return setup{}.serve(t) }

func (s setup) serve(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{}
	f.nowMs.Store(startMs)
	s.options.Now = func() time.Time { return time.UnixMilli(f.nowMs.Load()) }
	if s.options.Logger == nil {
		s.options.Logger = slog.New(slog.DiscardHandler)
	}
	data := local.New(must(engine.Open(engine.Options{MemoryOnly: true, MaxMemoryBytes: 512 << 20, Now: s.options.Now, Logger: s.options.Logger})))
	if s.wrap != nil {
		data = s.wrap(data)
	}
	f.server = must(server.New(s.options))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = f.server.Serve(listener) }()
	if !s.notReady {
		f.server.Ready(data)
	}
	t.Cleanup(func() {
		f.server.Shutdown(t.Context()) // which has ended, so nothing is waited for
		if err := data.Close(); err != nil {
			t.Error(err)
		}
	})
	f.addr = listener.Addr().String()
	f.client = dial(t, f.addr)
	return f
}

// client makes calls by name, with messages in JSON.
type client struct {
	t    testing.TB
	ctx  context.Context
	conn *grpc.ClientConn
}

func dial(t testing.TB, addr string, options ...grpc.DialOption) client {
	conn := must(grpc.NewClient(addr, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(backend.MaxMessageBytes), grpc.ForceCodecV2(rawCodec{encoding.GetCodecV2("proto")})),
	}, options...)...))
	t.Cleanup(func() { conn.Close() })
	return client{t, t.Context(), conn}
}

// raw is a request that is sent as it is.
type raw []byte

type rawCodec struct{ encoding.CodecV2 }

func (c rawCodec) Marshal(message any) (mem.BufferSlice, error) {
	if data, ok := message.(raw); ok {
		return mem.BufferSlice{mem.SliceBuffer(data)}, nil
	}
	return c.CodecV2.Marshal(message)
}

func methods() []protoreflect.MethodDescriptor {
	var all []protoreflect.MethodDescriptor
	protoregistry.GlobalFiles.RangeFilesByPackage("ingot.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			list := file.Services().Get(i).Methods()
			for j := range list.Len() {
				all = append(all, list.Get(j))
			}
		}
		return true
	})
	return all
}

func methodNamed(name string) protoreflect.MethodDescriptor {
	for _, method := range methods() {
		if string(method.Name()) == name {
			return method
		}
	}
	panic("no RPC is named " + name)
}

func newMessage(descriptor protoreflect.MessageDescriptor) proto.Message {
	return must(protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName())).New().Interface()
}

func parse[M proto.Message](message M, text string) M {
	if err := protojson.Unmarshal([]byte(text), message); err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	return message
}

// rpc is an open call of any kind.
type rpc struct {
	t      testing.TB
	method protoreflect.MethodDescriptor
	stream grpc.ClientStream
}

// open starts a call and sends its first requests, each of which is JSON, a message or raw.
func (c client) open(name string, requests ...any) rpc {
	method := methodNamed(name)
	r := rpc{c.t, method, must(c.conn.NewStream(c.ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true},
		fmt.Sprintf("/%s/%s", method.Parent().FullName(), name)))}
	r.send(requests...)
	return r
}

func (r rpc) send(requests ...any) {
	r.t.Helper()
	for _, request := range requests {
		if text, ok := request.(string); ok {
			request = parse(newMessage(r.method.Input()), text)
		}
		if err := r.stream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) { // after EOF, the status tells why
			r.t.Error(err)
		}
	}
}

func (r rpc) receive() (proto.Message, error) {
	response := newMessage(r.method.Output())
	return response, r.stream.RecvMsg(response)
}

func (r rpc) expect(want string) {
	r.t.Helper()
	response, err := r.receive()
	if err != nil {
		r.t.Fatalf("%s: %v", r.method.Name(), err)
	}
	expectMessage(r.t, response, want)
}

// drain reads to the end without closing the sending side.
func (r rpc) drain() (responses []proto.Message, err error) {
	for {
		response, err := r.receive()
		if errors.Is(err, io.EOF) {
			return responses, nil
		} else if err != nil {
			return responses, err
		}
		responses = append(responses, response)
	}
}

func (r rpc) finish() ([]proto.Message, error) {
	_ = r.stream.CloseSend()
	return r.drain()
}

func (c client) try(name string, requests ...any) error {
	_, err := c.open(name, requests...).finish()
	return err
}

// do makes a call that must succeed, and returns its last response.
func (c client) do(name string, requests ...any) proto.Message {
	c.t.Helper()
	responses, err := c.open(name, requests...).finish()
	if err != nil || len(responses) == 0 {
		c.t.Fatalf("%s gave %d responses and %v", name, len(responses), err)
	}
	return responses[len(responses)-1]
}

func (c client) expect(name, request, want string) {
	c.t.Helper()
	expectMessage(c.t, c.do(name, request), want)
}

// expectHash compares a hash, spelled as name=value pairs.
func (c client) expectHash(key, want string) {
	c.t.Helper()
	var pairs []string
	for _, field := range c.do("HGetAll", &pb.HGetAllRequest{Key: &key}).(*pb.HGetAllResponse).Fields {
		pairs = append(pairs, field.GetName()+"="+field.GetText()+string(field.GetBinary()))
	}
	if got := strings.Join(pairs, " "); got != want {
		c.t.Errorf("hash %q is %q, want %q", key, got, want)
	}
}

func expectMessage(t testing.TB, got proto.Message, want string) {
	t.Helper()
	if diff := cmp.Diff(parse(got.ProtoReflect().New().Interface(), want), got, protocmp.Transform()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// expectCounts compares a summary's counters that are not zero.
func expectCounts(t testing.TB, got proto.Message, want string) {
	t.Helper()
	wanted := parse(&pb.ImportRowsResponse{}, want)
	if diff := cmp.Diff(wanted, got, protocmp.Transform(), protocmp.IgnoreDefaultScalars(), protocmp.IgnoreFields(wanted, "rejects")); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func detail[T any](err error) (found T) {
	for _, detail := range status.Convert(err).Details() {
		if typed, ok := detail.(T); ok {
			found = typed
		}
	}
	return found
}

func reasonOf(err error) string { return detail[*errdetails.ErrorInfo](err).GetReason() }

func summaryOf(err error) *pb.ImportRowsResponse { return detail[*pb.ImportRowsResponse](err) }

func expectFailure(t testing.TB, err error, reason, cause string) {
	t.Helper()
	if reasonOf(err) != reason || !strings.Contains(status.Convert(err).Message(), cause) {
		t.Errorf("got %s (%.300v), want %s with %q", reasonOf(err), err, reason, cause)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// null marks an absent cell in column.
const null = "\x00null"

func column(cells ...string) *pb.Column {
	c := &pb.Column{Offsets: make([]byte, 4), Validity: make([]byte, (len(cells)+7)/8)}
	for i, cell := range cells {
		if cell != null {
			c.Data = append(c.Data, cell...)
			c.Validity[i/8] |= 1 << (i % 8)
		}
		c.Offsets = binary.LittleEndian.AppendUint32(c.Offsets, uint32(len(c.Data)))
	}
	return c
}

// numberedRows makes the rows k<from> and on, each with one cell.
func numberedRows(from, count int, cell string) *pb.ImportRowsRequest {
	keys, cells := make([]string, count), make([]string, count)
	for i := range keys {
		keys[i], cells[i] = fmt.Sprint("k", from+i), cell
	}
	return &pb.ImportRowsRequest{Columns: &pb.Columns{RowCount: uint32(count), Keys: column(keys...), Values: []*pb.Column{column(cells...)}}}
}

// slowDisk is a backend whose commits each wait for an outcome from the test.
type slowDisk struct {
	backend.Backend
	outcomes chan error
	failed   chan struct{}
}

func serveOnSlowDisk(t testing.TB) (*fixture, *slowDisk) {
	disk := &slowDisk{outcomes: make(chan error), failed: make(chan struct{})}
	f := setup{wrap: func(b backend.Backend) backend.Backend { disk.Backend = b; return disk }}.serve(t)
	t.Cleanup(func() { close(disk.outcomes) })
	return f, disk
}

func (d *slowDisk) Wait(ctx context.Context) error {
	select {
	case err := <-d.outcomes:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *slowDisk) Run(ctx context.Context, operations []*pb.Operation, meter backend.Meter) ([]*pb.Result, backend.Commit) {
	results, _ := d.Backend.Run(ctx, operations, meter)
	if _, traits := backend.Classify(operations[0], nil); traits.Writes() {
		return results, d
	}
	return results, nil
}

func (d *slowDisk) NewRowWriter() backend.RowWriter { return slowRows{d.Backend.NewRowWriter(), d} }
func (d *slowDisk) Failed() <-chan struct{}         { return d.failed }

type slowRows struct {
	backend.RowWriter
	disk *slowDisk
}

func (w slowRows) Checkpoint(ctx context.Context, id string, state []byte) (backend.Commit, error) {
	_, err := w.RowWriter.Checkpoint(ctx, id, state)
	return w.disk, err
}
