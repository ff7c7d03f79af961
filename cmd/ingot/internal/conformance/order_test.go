package conformance

import (
	"math/rand/v2"
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func init() { goCases["hashes/insertion-order"] = smallHashesKeepInsertionOrder }

// smallHashesKeepInsertionOrder covers what the differential case leaves out. The hashes start from
// one shape, so that they share field names until they drift apart.
func smallHashesKeepInsertionOrder(s *store) {
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 2))}
	shape, names := []string{"name", "email", "age"}, []string{"age", "email", "name", "x", "y"}
	order := map[string][]string{}
	var commands [][]string
	var want [][]string
	request := &pb.BatchRequest{}
	for range 3000 {
		key, field := pick(g, hashKeys...), pick(g, names...)
		words := []string{pick(g, "DEL", "HDEL", "HDEL", "HSET", "HSETNX", "HINCRBY"), key, field, "1"}
		switch {
		case order[key] == nil:
			words, order[key] = []string{"HSET", key, shape[0], "1", shape[1], "1", shape[2], "1"}, slices.Clone(shape)
		case words[0] == "DEL":
			words, order[key] = words[:2], nil
		case words[0] == "HDEL":
			words, order[key] = words[:3], slices.DeleteFunc(order[key], func(name string) bool { return name == field })
		case !slices.Contains(order[key], field):
			order[key] = append(order[key], field)
		}
		request.Operations = append(request.Operations, operation(words...), operation("HKEYS", key))
		commands, want = append(commands, words), append(want, slices.Clone(order[key]))
	}
	response, err := s.batches.Batch(s.Context(), request)
	s.check(err)
	for i, words := range commands {
		if got := response.GetResults()[2*i+1].GetHKeys().GetFields(); !slices.Equal(got, want[i]) {
			s.Fatalf("after command %d, %q, the fields are %q, not %q", i, words, got, want[i])
		}
	}
}
