package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

// maxNesting keeps the decoder's recursion short. It is well above the limit on expressions, so that
// one which is a little too deep fails by itself in a batch.
const maxNesting = 4 * backend.MaxExpressionDepth

// scanner makes the checks that follow from a request's descriptor alone, before anything is
// allocated for it: known fields and enum values, UTF-8, the length of names, nesting, decoded size.
// The fast decoder makes none of them.
type scanner struct {
	decodedBytes    int
	operations      int
	operationFaults map[int]error
	// fault is the first fault of the current operation, or else of the message. The scan goes on
	// after one, because the rest of a batch is still decoded.
	fault error
}

// Scan checks an encoded message that came from elsewhere than a call.
func Scan(schema *Schema, data []byte) Message {
	message := Message{Data: data}
	scanMessage(schema, &message)
	return message
}

// scanMessage sets the message's faults, and returns about how many bytes decoding it allocates.
func scanMessage(schema *Schema, message *Message) int {
	var s scanner
	if message.Fault = s.scan(schema, message.Data, 0); message.Fault == nil {
		message.Fault = s.fault
	}
	if message.Fault != nil {
		return 0
	}
	message.OperationFaults = s.operationFaults
	return s.decodedBytes
}

// scan returns the faults after which nothing of the request may be decoded.
func (s *scanner) scan(schema *Schema, data []byte, depth int) error {
	if depth > maxNesting {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
			"an expression is more than %d deep, and the limit is %d", maxNesting/2, backend.MaxExpressionDepth)
	}
	var field fastpb.Field
	for len(data) > 0 {
		length := field.NextShort(data)
		if length == 0 {
			if length = field.Next(data); length == 0 {
				return malformed(schema)
			}
		}
		data = data[length:]
		number := field.Tag >> 3
		if number >= uint64(len(schema.fields)) || schema.fields[number].kind == kindUnknown {
			s.decodedBytes += length
			if s.fault == nil {
				s.fault = backend.Errorf(pb.ErrorReason_ERROR_REASON_UNKNOWN_FIELD,
					"%s has a field numbered %d that this server does not know", schema.name, field.Number())
			}
			continue
		}
		known := &schema.fields[number]
		if known.wireTypes>>field.Type()&1 == 0 {
			return malformed(schema)
		}
		s.decodedBytes += known.decodedBytes
		var err error
		switch known.kind {
		case kindName, kindText:
			if s.fault == nil && (len(field.Bytes) > backend.MaxNameBytes && known.kind == kindName || !fastpb.IsText(field.Bytes)) {
				s.fault = badString(schema, known, field.Bytes)
			}
		case kindMessage:
			err = s.scan(known.message, field.Bytes, depth+1)
		case kindOperation:
			err = s.scanOperation(known.message, field.Bytes, depth+1)
		case kindEnum:
			s.checkEnum(schema, known, field.Varint)
		case kindNumbers:
			if field.Type() == protowire.BytesType && !s.countPacked(known, field.Bytes) {
				err = malformed(schema)
			}
		}
		if err != nil {
			return err
		}
	}
	if s.decodedBytes > decodedBudgetBytes {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
			"the request has so many elements that decoding it would pass the limit of %d MiB: send it in parts", decodedBudgetBytes>>20)
	}
	return nil
}

func (s *scanner) scanOperation(schema *Schema, data []byte, depth int) error {
	if s.operations == backend.MaxOperations {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
			"the batch has more than the limit of %d operations", backend.MaxOperations)
	}
	outer := s.fault
	s.fault = nil
	err := s.scan(schema, data, depth)
	if s.fault != nil {
		if s.operationFaults == nil {
			s.operationFaults = map[int]error{}
		}
		s.operationFaults[s.operations] = s.fault
	}
	s.fault = outer
	s.operations++
	return err
}

func (s *scanner) checkEnum(schema *Schema, known *fieldSchema, value uint64) {
	number := protoreflect.EnumNumber(value)
	if s.fault == nil && (uint64(number) != value || known.descriptor.Enum().Values().ByNumber(number) == nil) {
		s.fault = backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST,
			"%s.%s has the value %d, which this server does not know", schema.name, known.descriptor.Name(), int64(value))
	}
}

// countPacked reports whether the last number ends where the list does. The decoder would read on.
func (s *scanner) countPacked(known *fieldSchema, packed []byte) bool {
	s.decodedBytes += fastpb.CountPacked(packed) * known.decodedBytes
	return len(packed) == 0 || packed[len(packed)-1] < 0x80
}

func badString(schema *Schema, known *fieldSchema, text []byte) error {
	if fastpb.IsText(text) {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
			"%s.%s has %d bytes, and the limit is 64 KiB", schema.name, known.descriptor.Name(), len(text))
	}
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "%s.%s is not valid UTF-8", schema.name, known.descriptor.Name())
}

func malformed(schema *Schema) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the request is not valid protobuf: a %s is malformed", schema.name)
}
