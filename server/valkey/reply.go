package valkey

import (
	"strconv"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// These read replies that are known not to be errors. A null reads as the zero value.

func text(r reply) string {
	s, _ := r.ToString()
	return s
}

// bytesOf is nil only for a null.
func bytesOf(r reply) []byte {
	b, err := r.AsBytes()
	if b == nil && err == nil {
		return []byte{}
	}
	return b
}

func integer(r reply) int64 {
	n, _ := r.AsInt64()
	return n
}

func elements(r reply) []reply {
	list, _ := r.ToArray()
	return list
}

func each[T any](list []reply, convert func(reply) T) []T {
	converted := make([]T, len(list))
	for i, r := range list {
		converted[i] = convert(r)
	}
	return converted
}

func decimal[N int | int64 | uint32 | uint64](n N) string { return strconv.FormatInt(int64(n), 10) }

func value(r reply, binary bool) *pb.Value { return backend.NewValue(nil, bytesOf(r), binary) }

func values(list []reply, binary bool) []*pb.Value {
	return backend.NewValues(nil, each(list, bytesOf), binary)
}

func isOne(r reply) bool { return integer(r) == 1 }

func sum(counts []reply) (total int64) {
	for _, count := range counts {
		total += integer(count)
	}
	return total
}
