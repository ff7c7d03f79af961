package server_test

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// The reserved words of Python, Java and TypeScript.
var keywords = strings.Fields(`
	False None True and as assert async await break class continue def del elif else except finally for from global
	if import in is lambda nonlocal not or pass raise return try while with yield
	abstract boolean byte case catch char const default do double enum extends false final float goto implements
	instanceof int interface long native new null package private protected public short static strictfp super switch
	synchronized this throw throws transient true void volatile
	debugger delete export function let typeof var`)

func TestNoFieldIsAKeyword(t *testing.T) {
	checked := 0
	var walk func(protoreflect.MessageDescriptors)
	walk = func(messages protoreflect.MessageDescriptors) {
		for i := range messages.Len() {
			message := messages.Get(i)
			for j := range message.Fields().Len() {
				field := message.Fields().Get(j)
				names := []string{string(field.Name()), field.JSONName()}
				if oneof := field.ContainingOneof(); oneof != nil {
					names = append(names, string(oneof.Name()))
				}
				if checked++; slices.ContainsFunc(names, func(name string) bool { return slices.Contains(keywords, name) }) {
					t.Errorf("%s, or its oneof, is a keyword", field.FullName())
				}
			}
			walk(message.Messages())
		}
	}
	protoregistry.GlobalFiles.RangeFilesByPackage("ingot.v1", func(file protoreflect.FileDescriptor) bool {
		walk(file.Messages())
		return true
	})
	if checked < 400 {
		t.Errorf("only %d fields were checked", checked)
	}
}

// operationCase returns the case of Operation that holds an RPC's request, or nil.
func operationCase(method protoreflect.MethodDescriptor) protoreflect.FieldDescriptor {
	cases := (&pb.Operation{}).ProtoReflect().Descriptor().Fields()
	for i := range cases.Len() {
		if cases.Get(i).Message() == method.Input() {
			return cases.Get(i)
		}
	}
	return nil
}

func TestClassifyAgreesWithTheDescriptors(t *testing.T) {
	// An RPC's level is a promise about its worst case, which for these needs some options.
	worstCases := map[protoreflect.Name]string{
		"HGetAll":  `{"keyExpiry":{"ttl":"1s"}}`,
		"BitField": `{"steps":[{"increment":1}]}`,
		"Query":    `{"queries":[{"store":"k"}]}`,
	}
	covered := 0
	for _, method := range methods() {
		field := operationCase(method)
		if field == nil {
			continue
		}
		covered++
		operation := &pb.Operation{}
		request := operation.ProtoReflect().Mutable(field).Message().Interface()
		if text, ok := worstCases[method.Name()]; ok {
			parse(request, text)
		}
		_, traits := backend.Classify(operation, nil)
		level := descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
		switch {
		case traits.Role == backend.RoleNone:
			t.Errorf("Classify does not know %s", method.Name())
		case !traits.Writes() && traits.Repeatable:
			level = descriptorpb.MethodOptions_NO_SIDE_EFFECTS
		case traits.Repeatable:
			level = descriptorpb.MethodOptions_IDEMPOTENT
		}
		if declared := method.Options().(*descriptorpb.MethodOptions).GetIdempotencyLevel(); declared != level {
			t.Errorf("%s declares %v, but Classify makes it %v", method.Name(), declared, level)
		}
		result := (&pb.Result{}).ProtoReflect().Descriptor().Fields().ByName(field.Name())
		if result == nil || result.Message() != method.Output() || result.Number() != field.Number() {
			t.Errorf("Result has no case to match Operation.%s", field.Name())
		}
	}
	if cases := (&pb.Operation{}).ProtoReflect().Descriptor().Fields().Len(); covered != cases {
		t.Errorf("Operation has %d cases, but %d have an RPC", cases, covered)
	}
}

// One decoder serves both import RPCs.
func TestBothImportRequestsHaveTheSameFields(t *testing.T) {
	a, b := methodNamed("ImportRows").Input().Fields(), methodNamed("StreamRows").Input().Fields()
	if a.Len() != b.Len() {
		t.Fatalf("they have %d and %d fields", a.Len(), b.Len())
	}
	for i := range a.Len() {
		if x, y := a.Get(i), b.Get(i); x.Number() != y.Number() || x.Message() != y.Message() || x.IsList() != y.IsList() {
			t.Errorf("%s differs from %s", x.FullName(), y.FullName())
		}
	}
}
