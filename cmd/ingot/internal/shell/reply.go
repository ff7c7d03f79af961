package shell

import (
	"fmt"
	"strconv"
	"strings"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Reply is what Redis would answer.
type Reply interface {
	// String is what `redis-cli --no-raw` prints, without the last newline.
	String() string
}

// The kinds of reply.
type (
	// Status is text of the shell's own, printed as it is.
	Status string
	// Refusal is an error reply. It starts with its class: ERR or WRONGTYPE.
	Refusal string
	// Integer is a number.
	Integer int64
	// Bulk is any bytes.
	Bulk string
	// Nil is a missing value.
	Nil struct{}
	// Array is a list of replies.
	Array []Reply
)

const statusOK = Status("OK")

func (s Status) String() string  { return string(s) }
func (r Refusal) String() string { return "(error) " + string(r) }
func (n Integer) String() string { return "(integer) " + strconv.FormatInt(int64(n), 10) }
func (b Bulk) String() string    { return quoteWord(string(b)) }
func (Nil) String() string       { return "(nil)" }

func (a Array) String() string {
	if len(a) == 0 {
		return "(empty array)"
	}
	width := len(strconv.Itoa(len(a)))
	indent := "\n" + strings.Repeat(" ", width+len(") "))
	lines := make([]string, len(a))
	for i, element := range a {
		lines[i] = fmt.Sprintf("%*d) %s", width, i+1, strings.ReplaceAll(element.String(), "\n", indent))
	}
	return strings.Join(lines, "\n")
}

func refusef(format string, args ...any) Refusal {
	return Refusal("ERR " + fmt.Sprintf(format, args...))
}

func refusalOf(failure *pb.OperationError) Refusal {
	if failure.GetReason() == pb.ErrorReason_ERROR_REASON_WRONG_TYPE {
		return Refusal("WRONGTYPE " + failure.GetMessage())
	}
	return refusef("%s", failure.GetMessage())
}

// mention quotes a user's word for a message, cut to a length that keeps the message readable.
func mention(word string) string {
	const maxBytes = 128
	if len(word) > maxBytes {
		return quoteWord(word[:maxBytes]) + "..."
	}
	return quoteWord(word)
}

func arrayOf[T any](items []T, convert func(T) Reply) Array {
	array := make(Array, len(items))
	for i, item := range items {
		array[i] = convert(item)
	}
	return array
}

func bulk(text string) Reply { return Bulk(text) }

func oneIf(condition bool) Reply {
	if condition {
		return Integer(1)
	}
	return Integer(0)
}

func bulkOrNil(text *string) Reply {
	if text == nil {
		return Nil{}
	}
	return Bulk(*text)
}

func integerOrNil(n *int64) Reply {
	if n == nil {
		return Nil{}
	}
	return Integer(*n)
}

func valueOrNil(value *pb.Value) Reply {
	if value.GetKind() == nil {
		return Nil{}
	}
	return Bulk(value.GetText() + string(value.GetBinary()))
}

// fieldList lists the names of fields, each followed by its value if withValues is set.
func fieldList(fields []*pb.Field, withValues bool) Array {
	array := make(Array, 0, 2*len(fields))
	for _, field := range fields {
		if array = append(array, Bulk(field.GetName())); withValues {
			array = append(array, Bulk(field.GetText()+string(field.GetBinary())))
		}
	}
	return array
}

// The replies that several RPCs share.

func replyOK[R any](R) Reply { return statusOK }

func replyValue[R interface{ GetValue() *pb.Value }](r R) Reply { return valueOrNil(r.GetValue()) }

func replyValues[R interface{ GetValues() []*pb.Value }](r R) Reply {
	return arrayOf(r.GetValues(), valueOrNil)
}

func replyInteger[R interface{ GetValue() int64 }](r R) Reply   { return Integer(r.GetValue()) }
func replyDecimal[R interface{ GetValue() string }](r R) Reply  { return Bulk(r.GetValue()) }
func replyCount[R interface{ GetCount() int64 }](r R) Reply     { return Integer(r.GetCount()) }
func replyLength[R interface{ GetLength() int64 }](r R) Reply   { return Integer(r.GetLength()) }
func replyDeleted[R interface{ GetDeleted() int64 }](r R) Reply { return Integer(r.GetDeleted()) }
func replyWritten[R interface{ GetWritten() bool }](r R) Reply  { return oneIf(r.GetWritten()) }
