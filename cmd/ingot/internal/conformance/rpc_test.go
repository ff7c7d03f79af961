package conformance

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

var (
	rpcLine    = regexp.MustCompile(`(?s)^> (\w+Service/\w+) (.*)`)
	rpcFailure = regexp.MustCompile(`(?s)^\(error\) (\w+)(.*)`)

	exceptWording = cmp.Options{
		protocmp.Transform(),
		protocmp.IgnoreFields(&pb.OperationError{}, "message"),
		protocmp.IgnoreFields(&pb.Reject{}, "message"),
		protocmp.IgnoreFields(&pb.GetImportResponse{}, "started_at"),
	}
)

// playRPC sends a step's requests to an RPC of any kind, and compares the replies.
func (s *store) playRPC(name, requests string, step *step) {
	method := s.method(name)
	got, err := s.exchange(name, s.parseMessages(method.Input(), requests))
	wantText, gotReason, wantReason := strings.Join(step.want, "\n"), "", ""
	if failure := rpcFailure.FindStringSubmatch(wantText); failure != nil {
		wantReason, wantText = failure[1], failure[2]
	}
	if err != nil {
		gotReason = strings.TrimPrefix(shell.Failure(err).GetReason().String(), "ERROR_REASON_")
		if summary, found := shell.Detail[*pb.ImportRowsResponse](err); found && wantText != "" {
			got = append(got, summary)
		}
	}
	if gotReason != wantReason {
		s.Errorf("%s\ngot %v, %s %v\nwant:\n%s", step.line, got, gotReason, err, strings.Join(step.want, "\n"))
	} else if diff := cmp.Diff(s.parseMessages(method.Output(), wantText), got, exceptWording); diff != "" {
		s.Errorf("%s\n(-want +got):\n%s", step.line, diff)
	}
}

// method looks up a name such as HashService/HGet.
func (s *store) method(name string) protoreflect.MethodDescriptor {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName("ingot.v1." + strings.Replace(name, "/", ".", 1)))
	s.check(err)
	return found.(protoreflect.MethodDescriptor)
}

// exchange sends every request to an RPC, then reads every reply.
func (s *store) exchange(name string, requests []proto.Message) (replies []proto.Message, err error) {
	method := s.method(name)
	shape := &grpc.StreamDesc{ClientStreams: method.IsStreamingClient(), ServerStreams: true}
	stream, err := s.conn.NewStream(s.Context(), shape, "/ingot.v1."+name)
	s.check(err)
	for _, request := range requests {
		if err := stream.SendMsg(request); !errors.Is(err, io.EOF) { // after EOF, the receive has the cause
			s.check(err)
		}
	}
	s.check(stream.CloseSend())
	for {
		reply := s.newMessage(method.Output())
		if err := stream.RecvMsg(reply); errors.Is(err, io.EOF) {
			return replies, nil
		} else if err != nil {
			return replies, err
		}
		replies = append(replies, reply)
	}
}

func (s *store) newMessage(descriptor protoreflect.MessageDescriptor) proto.Message {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName())
	s.check(err)
	return messageType.New().Interface()
}

// parseMessages reads JSON objects that follow each other.
func (s *store) parseMessages(descriptor protoreflect.MessageDescriptor, text string) (messages []proto.Message) {
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var object json.RawMessage
		message := s.newMessage(descriptor)
		if err := errors.Join(decoder.Decode(&object), protojson.Unmarshal(object, message)); err != nil {
			s.Fatalf("%s: %v", text, err)
		}
		messages = append(messages, message)
	}
	return messages
}
