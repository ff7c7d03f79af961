package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// likeness is how alike the sides' replies to a call must be.
type likeness int

const (
	identical likeness = iota
	anyOrder
	// nonEmpty is for replies that are random, or that each server words in its own way.
	nonEmpty
)

// agree makes the first few calls on every server, in order, and fails unless the replies match.
func agree(servers map[string]*server, calls []call, alike likeness) {
	calls = calls[:min(len(calls), 16)]
	want := servers[ingotSide].replies(calls, alike)
	for side, s := range servers {
		if s.isPeer() {
			for i, got := range s.replies(calls, alike) {
				expect(fmt.Sprintf("%s's reply to %.20q against Ingot's", side, calls[i].command[:min(4, len(calls[i].command))]), got, want[i])
			}
		}
	}
}

// replies gives each call's reply as the list of its scalars, in the peers' spelling.
func (s *server) replies(calls []call, alike likeness) []string {
	var lists [][]string
	if s.isPeer() {
		for _, reply := range s.doMulti(s.commands(calls)) {
			value, _ := reply.ToAny() // doMulti lets no error but nil through.
			lists = append(lists, appendPeerScalars(nil, value))
		}
	} else {
		for _, result := range s.batch(operations(calls)) {
			lists = append(lists, appendScalars(nil, result.ProtoReflect()))
		}
	}
	texts := make([]string, len(lists))
	for i, list := range lists {
		switch alike {
		case anyOrder:
			slices.Sort(list)
		case nonEmpty:
			if len(list) == 0 {
				failf("%s gave an empty reply", s.side)
			}
			list = nil
		}
		texts[i] = strings.Join(list, " ")
	}
	return texts
}

func appendPeerScalars(list []string, value any) []string {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			list = appendPeerScalars(list, item)
		}
	case map[string]any:
		for name, item := range value {
			list = appendPeerScalars(append(list, name), item)
		}
	default:
		if value == "OK" {
			value = 1
		}
		list = append(list, fmt.Sprint(value))
	}
	return list
}

var peerSpellings = map[string]string{
	pb.ExpireOutcome_EXPIRE_OUTCOME_UPDATED.String(): "1",
	pb.KeyType_KEY_TYPE_STRING.String():              "string",
}

func appendScalars(list []string, message protoreflect.Message) []string {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case !message.Has(field):
		case field.IsList():
			items := message.Get(field).List()
			for j := range items.Len() {
				list = appendValue(list, field, items.Get(j))
			}
		default:
			list = appendValue(list, field, message.Get(field))
		}
	}
	return list
}

func appendValue(list []string, field protoreflect.FieldDescriptor, value protoreflect.Value) []string {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		return appendScalars(list, v)
	case protoreflect.EnumNumber:
		name := string(field.Enum().Values().ByNumber(v).Name())
		return append(list, cmp.Or(peerSpellings[name], name))
	case []byte:
		return append(list, string(v))
	case bool:
		if v {
			return append(list, "1")
		}
		return append(list, "0")
	}
	return append(list, value.String())
}
