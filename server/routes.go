package server

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// route is how one RPC is served: by unary or by stream.
type route struct {
	// role is the least that may make the call. Each operation inside it has its own need too.
	role   backend.Role
	unary  unaryHandler
	stream func(*stream) error
}

// A unaryHandler leaves its reply in the exchange's meter.
type unaryHandler func(*exchange) error

// routes lists the RPCs other than data commands. Those need no entry: an RPC whose request is a
// case of Operation is served as that operation.
func (s *Server) routes() map[string]route {
	return map[string]route{
		pb.BatchService_Batch_FullMethodName:        {role: backend.RoleRead, unary: s.batch},
		pb.BatchService_Transaction_FullMethodName:  {role: backend.RoleRead, unary: s.transaction},
		pb.BatchService_Pipeline_FullMethodName:     {role: backend.RoleRead, stream: s.pipeline},
		pb.ImportService_ImportRows_FullMethodName:  {role: backend.RoleWrite, stream: s.importRows},
		pb.ImportService_StreamRows_FullMethodName:  {role: backend.RoleWrite, stream: s.streamRows},
		pb.ImportService_GetImport_FullMethodName:   {role: backend.RoleRead, unary: plain(s.getImport)},
		pb.ImportService_ExportRows_FullMethodName:  {role: backend.RoleRead, stream: s.exportRows},
		pb.ImportService_Dump_FullMethodName:        {role: backend.RoleRead, stream: s.dump},
		pb.ImportService_Restore_FullMethodName:     {role: backend.RoleWrite, stream: s.restore},
		pb.BitmapService_ImportBits_FullMethodName:  {role: backend.RoleWrite, stream: s.importBits},
		pb.AdminService_Info_FullMethodName:         {role: backend.RoleRead, unary: plain(s.info)},
		pb.AdminService_ListImports_FullMethodName:  {role: backend.RoleAdmin, unary: plain(s.listImports)},
		pb.AdminService_CancelImport_FullMethodName: {role: backend.RoleAdmin, unary: plain(s.cancelImport)},
		pb.AdminService_Backup_FullMethodName:       {role: backend.RoleAdmin, stream: s.backup},
	}
}

// registerServices serves every RPC in the descriptors. One with no route, and so with no role, keeps
// the server from starting.
func (s *Server) registerServices() error {
	routes, schemas := s.routes(), wire.Schemas{}
	for _, service := range services() {
		description := &grpc.ServiceDesc{ServiceName: string(service.FullName()), Metadata: service.ParentFile().Path()}
		for i := range service.Methods().Len() {
			method := service.Methods().Get(i)
			fullName := fmt.Sprintf("/%s/%s", service.FullName(), method.Name())
			to, listed := routes[fullName]
			if !listed {
				to = route{role: backend.RoleRead, unary: s.command(method)}
			}
			schema := schemas.Of(method.Input())
			switch streams := method.IsStreamingClient() || method.IsStreamingServer(); {
			case streams && to.stream != nil:
				description.Streams = append(description.Streams, grpc.StreamDesc{
					StreamName:    string(method.Name()),
					ClientStreams: method.IsStreamingClient(),
					ServerStreams: method.IsStreamingServer(),
					Handler:       s.serveStream(to, schema),
				})
			case !streams && to.unary != nil:
				description.Methods = append(description.Methods, grpc.MethodDesc{
					MethodName: string(method.Name()),
					Handler:    s.serveUnary(fullName, to, schema),
				})
			default:
				return fmt.Errorf("%s has no route", fullName)
			}
		}
		s.grpc.RegisterService(description, nil)
	}
	return nil
}

func services() []protoreflect.ServiceDescriptor {
	var all []protoreflect.ServiceDescriptor
	protoregistry.GlobalFiles.RangeFilesByPackage(pb.File_ingot_v1_common_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			all = append(all, file.Services().Get(i))
		}
		return true
	})
	return all
}

func (s *Server) admit(ctx context.Context, need backend.Role) error {
	if err := permit(s.roleOf(ctx), need); err != nil {
		return err
	}
	return s.checkReady()
}

var unaryExchanges = sync.Pool{New: func() any { return new(exchange) }}

// serveUnary reads the request inside the interceptors, where generated code reads it before them,
// so that a caller without a token cannot make the server hold a large message.
func (s *Server) serveUnary(fullName string, to route, schema *wire.Schema) grpc.MethodHandler {
	serve := func(ctx context.Context) (*wire.Reply, error) {
		if err := s.admit(ctx, to.role); err != nil {
			return nil, err
		}
		call := s.transport.NewCall(ctx)
		message, err := call.ReceiveOnly(schema)
		if err != nil {
			return nil, err
		}
		x := unaryExchanges.Get().(*exchange)
		*x = newExchange(call, message)
		defer func() {
			x.release()
			*x = exchange{}
			unaryExchanges.Put(x)
		}()
		if err := to.unary(x); err != nil {
			return nil, err
		}
		return x.reply()
	}
	handler := func(ctx context.Context, _ any) (any, error) {
		reply, err := serve(ctx)
		if err != nil {
			return nil, s.fail(ctx, err)
		}
		return reply, nil
	}
	info := &grpc.UnaryServerInfo{FullMethod: fullName}
	return func(_ any, ctx context.Context, _ func(any) error, interceptor grpc.UnaryServerInterceptor) (any, error) {
		return interceptor(ctx, nil, info, handler)
	}
}

func (s *Server) serveStream(to route, schema *wire.Schema) grpc.StreamHandler {
	return func(_ any, raw grpc.ServerStream) error {
		ctx := raw.Context()
		err := s.admit(ctx, to.role)
		if err == nil {
			err = to.stream(&stream{Call: s.transport.NewCall(ctx), raw: raw, schema: schema})
		}
		if err != nil {
			return s.fail(ctx, err)
		}
		return nil
	}
}

// plain adapts a handler that needs only its decoded request.
func plain[R any, Request interface {
	*R
	fastpb.Message
}, Response fastpb.Message](handle func(context.Context, Request) (Response, error)) unaryHandler {
	return func(x *exchange) error {
		request := Request(new(R))
		if err := x.decode(request); err != nil {
			return err
		}
		response, err := handle(x.ctx, request)
		if err != nil {
			return err
		}
		return x.encode(response)
	}
}

// stream is a call that streams in either direction.
type stream struct {
	*wire.Call
	raw    grpc.ServerStream
	schema *wire.Schema
}

func (st *stream) send(response fastpb.Message) error {
	meter := st.NewMeter()
	defer meter.Release()
	if err := meter.Encode(response); err != nil {
		return err
	}
	return st.Send(st.raw, meter.Reply())
}

// answer decodes the only request of a stream, and keeps it for as long as handle runs.
func (st *stream) answer(request fastpb.Message, handle func() error) error {
	message, err := st.ReceiveOnly(st.schema)
	if err != nil {
		return err
	}
	defer message.Release()
	if err := message.Decode(request, nil); err != nil {
		return err
	}
	return handle()
}
