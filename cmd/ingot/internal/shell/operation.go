package shell

import (
	"context"
	"fmt"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// route is how one kind of request travels: by its own RPC, or as a case of Operation and Result.
type route struct {
	method            string
	operation, result protoreflect.FieldDescriptor
}

// routes is keyed by the name of the request. It comes from the descriptors, so a new RPC needs no
// line here.
var routes = func() map[protoreflect.FullName]route {
	found := map[protoreflect.FullName]route{}
	operations := new(pb.Operation).ProtoReflect().Descriptor().Fields()
	results := new(pb.Result).ProtoReflect().Descriptor().Fields()
	for i := range operations.Len() {
		field := operations.Get(i)
		service := field.Message().ParentFile().Services().Get(0)
		for j := range service.Methods().Len() {
			if method := service.Methods().Get(j); method.Input() == field.Message() {
				path := fmt.Sprintf("/%s/%s", service.FullName(), method.Name())
				found[field.Message().FullName()] = route{path, field, results.ByName(field.Name())}
			}
		}
	}
	return found
}()

// newCall wraps the request of a unary data RPC. R is that RPC's response.
func newCall[R proto.Message](request proto.Message, reply func(R) Reply) Call {
	route := routes[proto.MessageName(request)]
	operation := new(pb.Operation)
	operation.ProtoReflect().Set(route.operation, protoreflect.ValueOfMessage(request.ProtoReflect()))
	return Call{Operation: operation, reply: func(result *pb.Result) Reply {
		return reply(result.ProtoReflect().Get(route.result).Message().Interface().(R))
	}}
}

// invoke runs an operation through its own unary RPC. A refusal by the server is in the result, as it
// would be in a batch. The error is for a call that got no answer from Ingot.
func invoke(ctx context.Context, conn grpc.ClientConnInterface, operation *pb.Operation) (*pb.Result, error) {
	message := operation.ProtoReflect()
	request := message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message().Interface()
	route := routes[proto.MessageName(request)]
	result := new(pb.Result)
	err := conn.Invoke(ctx, route.method, request, result.ProtoReflect().Mutable(route.result).Message().Interface())
	if failure := Failure(err); failure != nil {
		return &pb.Result{Kind: &pb.Result_Error{Error: failure}}, nil
	}
	return result, err
}

// Failure reads the server's refusal out of an RPC's error, or returns nil if it holds none.
func Failure(err error) *pb.OperationError {
	info, found := Detail[*errdetails.ErrorInfo](err)
	if !found {
		return nil
	}
	refused := status.Convert(err)
	reason := pb.ErrorReason(pb.ErrorReason_value["ERROR_REASON_"+info.GetReason()])
	return &pb.OperationError{Code: int32(refused.Code()), Reason: reason, Message: refused.Message()}
}

// Detail finds the status detail of type T in an RPC's error.
func Detail[T proto.Message](err error) (detail T, found bool) {
	for _, candidate := range status.Convert(err).Details() {
		if detail, found = candidate.(T); found {
			break
		}
	}
	return detail, found
}
