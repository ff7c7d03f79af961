package wire

import (
	"reflect"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Schema is what the scan needs to know about one type of message, in a form that is quick to read.
type Schema struct {
	name   protoreflect.Name
	fields []fieldSchema // by number
}

type fieldKind uint8

const (
	kindUnknown fieldKind = iota
	kindNumber
	kindNumbers // repeated, and so perhaps packed
	kindEnum
	kindBytes
	kindText // a value: UTF-8 of any length
	kindName // any other string: UTF-8 within the limit on names
	kindMessage
	kindOperation // an operation of a batch, which fails by itself
)

type fieldSchema struct {
	kind fieldKind
	// wireTypes has a bit for each that the field may have.
	wireTypes uint8
	// decodedBytes is about what decoding one occurrence allocates.
	decodedBytes int
	message      *Schema
	descriptor   protoreflect.FieldDescriptor
}

const (
	numberBytes = 8
	// slotBytes covers a string's or slice's header, a oneof's wrapper, or a pointer in a growing list.
	slotBytes = 32
)

// Schemas builds and remembers schemas. It is not safe for concurrent use, though they are.
type Schemas map[protoreflect.FullName]*Schema

// Of returns the schema of a request type.
func (s Schemas) Of(message protoreflect.MessageDescriptor) *Schema {
	if schema, ok := s[message.FullName()]; ok {
		return schema
	}
	schema := &Schema{name: message.Name()}
	s[message.FullName()] = schema
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		for len(schema.fields) <= int(field.Number()) {
			schema.fields = append(schema.fields, fieldSchema{})
		}
		schema.fields[field.Number()] = s.describe(field)
	}
	return schema
}

func (s Schemas) describe(field protoreflect.FieldDescriptor) fieldSchema {
	f := fieldSchema{descriptor: field, decodedBytes: slotBytes}
	switch field.Kind() {
	case protoreflect.BoolKind, protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.Uint32Kind, protoreflect.Uint64Kind:
		f.kind, f.decodedBytes = kindNumber, numberBytes
		if field.IsList() {
			f.kind = kindNumbers
		}
	case protoreflect.EnumKind:
		f.kind, f.decodedBytes = kindEnum, 0
	case protoreflect.BytesKind:
		f.kind = kindBytes
	case protoreflect.StringKind:
		f.kind = kindName
		if field.Name() == "text" {
			f.kind = kindText
		}
	case protoreflect.MessageKind:
		f.kind, f.message = kindMessage, s.Of(field.Message())
		f.decodedBytes += structBytes(field.Message())
		if field.Name() == "operations" {
			f.kind = kindOperation
		}
	default:
		panic("wire: the scan has no rule for the type of " + field.FullName())
	}
	// Rows are never decoded into structures, and a bad key among them is only a bad row.
	const row = "ingot.v1.Row"
	if field.Parent().FullName() == row || field.Message() != nil && field.Message().FullName() == row {
		f.decodedBytes = 0
		if f.kind == kindName {
			f.kind = kindBytes
		}
	}
	f.wireTypes = f.kind.wireTypes()
	return f
}

func structBytes(message protoreflect.MessageDescriptor) int {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(message.FullName())
	if err != nil {
		panic(err)
	}
	return int(reflect.TypeOf(messageType.Zero().Interface()).Elem().Size())
}

func (k fieldKind) wireTypes() uint8 {
	switch k {
	case kindNumber, kindEnum:
		return 1 << protowire.VarintType
	case kindNumbers:
		return 1<<protowire.VarintType | 1<<protowire.BytesType
	}
	return 1 << protowire.BytesType
}
