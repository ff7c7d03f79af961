package conformance

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func init() { goCases["concurrency/linearizable"] = historiesAreLinearizable }

// cells is the model's state: two strings and the two fields of a hash, with 0 for missing. Every
// write leaves a positive number, so a read that sees half of one can be told.
type cells struct{ a, b, x, y int }

// action is one atomic call with its meaning. n is a number that no other action uses.
type action struct {
	// commands run as one operation or, when there are several, as a transaction.
	commands func(n string) [][]string
	// guard, if set, puts the commands in a transaction that otherwise does nothing.
	guard *pb.Guard
	// row, if set, is imported instead.
	row bool
	// step changes the state and gives the numbers in the replies.
	step func(c *cells, n int) []int
}

func one(words ...string) func(string) [][]string {
	return func(string) [][]string { return [][]string{words} }
}

func present(values ...int) int {
	return len(slices.DeleteFunc(values, func(value int) bool { return value == 0 }))
}

var actions = []action{
	{commands: one("MGET", "{c}a", "{c}b"), step: func(c *cells, _ int) []int { return []int{c.a, c.b} }},
	{commands: one("HMGET", "{c}h", "x", "y"), step: func(c *cells, _ int) []int { return []int{c.x, c.y} }},
	{commands: one("INCR", "{c}a"), step: func(c *cells, _ int) []int { c.a++; return []int{c.a} }},
	{commands: one("HINCRBY", "{c}h", "y", "1"), step: func(c *cells, _ int) []int { c.y++; return []int{c.y} }},
	{commands: one("DEL", "{c}b", "{c}h"), step: func(c *cells, _ int) []int {
		deleted := present(c.b, c.x+c.y)
		c.b, c.x, c.y = 0, 0, 0
		return []int{deleted}
	}},
	{commands: one("COPY", "{c}a", "{c}b", "REPLACE"), step: func(c *cells, _ int) []int {
		if c.a != 0 {
			c.b = c.a
		}
		return []int{present(c.a)}
	}},
	{
		commands: func(n string) [][]string { return [][]string{{"MSET", "{c}a", n, "{c}b", n}} },
		step:     func(c *cells, n int) []int { c.a, c.b = n, n; return nil },
	},
	{
		commands: func(n string) [][]string { return [][]string{{"SET", "{c}b", n, "NX", "GET"}} },
		step: func(c *cells, n int) []int {
			old := c.b
			if old == 0 {
				c.b = n
			}
			return []int{old}
		},
	},
	{row: true, step: func(c *cells, n int) []int { c.x, c.y = n, n; return nil }},
	{
		commands: func(string) [][]string {
			return [][]string{{"GET", "{c}a"}, {"HMGET", "{c}h", "x", "y"}, {"GET", "{c}b"}}
		},
		step: func(c *cells, _ int) []int { return []int{c.a, c.x, c.y, c.b} },
	},
	{
		guard: &pb.Guard{Key: new("{c}h"), Field: new("x"), Test: &pb.Guard_Exists{Exists: false}},
		commands: func(n string) [][]string {
			return [][]string{{"HINCRBY", "{c}h", "x", n}, {"GETSET", "{c}a", n}, {"INCR", "{c}b"}}
		},
		step: func(c *cells, n int) []int {
			if c.x != 0 {
				return nil
			}
			old := c.a
			c.x, c.a, c.b = n, n, c.b+1
			return []int{n, old, c.b}
		},
	},
	{
		guard:    &pb.Guard{Key: new("{c}b"), Test: &pb.Guard_Integer{Integer: &pb.Comparison{Relation: pb.Relation_RELATION_GREATER}}},
		commands: func(string) [][]string { return [][]string{{"GETDEL", "{c}b"}, {"HDEL", "{c}h", "x"}} },
		step: func(c *cells, _ int) []int {
			if c.b == 0 {
				return nil
			}
			replies := []int{c.b, present(c.x)}
			c.b, c.x = 0, 0
			return replies
		},
	},
}

type historyInput struct{ action, n int }

var cellsModel = porcupine.Model{
	Init: func() any { return cells{} },
	Step: func(state, input, output any) (bool, any) {
		next, in := state.(cells), input.(historyInput)
		want := actions[in.action].step(&next, in.n)
		return slices.Equal(want, output.([]int)), next
	},
}

func historiesAreLinearizable(s *store) {
	const rounds, clients, callsEach = 5, 6, 60
	for round := range rounds {
		s.do("FLUSHALL")
		history := make([]porcupine.Operation, clients*callsEach)
		var clock atomic.Int64
		var group errgroup.Group
		for client := range clients {
			group.Go(func() error {
				random := rand.New(rand.NewPCG(*seed, uint64(round*clients+client)))
				for i := client * callsEach; i < (client+1)*callsEach; i++ {
					input := historyInput{random.IntN(len(actions)), (i + 1) * 1000}
					began := clock.Add(1)
					output, err := s.perform(actions[input.action], strconv.Itoa(input.n))
					if err != nil {
						return err
					}
					history[i] = porcupine.Operation{ClientId: client, Input: input, Call: began, Output: output, Return: clock.Add(1)}
				}
				return nil
			})
		}
		s.check(group.Wait())
		if verdict := porcupine.CheckOperationsTimeout(cellsModel, history, time.Minute); verdict != porcupine.Ok {
			s.Fatalf("round %d is %s: %v", round, verdict, history)
		}
	}
}

// perform makes an action's call, and gives the numbers in its replies.
func (s *store) perform(a action, n string) ([]int, error) {
	if a.row {
		_, err := s.importAll(&pb.ImportRowsRequest{
			Prepare: &pb.Prepare{Fields: []string{"x", "y"}}, Rows: []*pb.Row{{Key: new("{c}h"), Values: []string{n, n}}},
		})
		return nil, err
	}
	commands := a.commands(n)
	if len(commands) == 1 {
		reply, err := shell.NewSession(s.conn).Do(s.Context(), commands[0])
		if err != nil {
			return nil, err
		}
		return numbersIn(reply), nil
	}
	request := &pb.TransactionRequest{}
	if a.guard != nil {
		request.Guards = []*pb.Guard{a.guard}
	}
	calls := make([]shell.Call, len(commands))
	for i, words := range commands {
		calls[i], _ = shell.Translate(words)
		request.OnSuccess = append(request.OnSuccess, calls[i].Operation)
	}
	response, err := s.batches.Transaction(s.Context(), request)
	var replies shell.Array
	for i, result := range response.GetResults() {
		replies = append(replies, calls[i].Reply(result))
	}
	return numbersIn(replies), err
}

// numbersIn reads nil as 0, and an error as a number that the model never gives.
func numbersIn(reply shell.Reply) (numbers []int) {
	switch reply := reply.(type) {
	case shell.Array:
		for _, element := range reply {
			numbers = append(numbers, numbersIn(element)...)
		}
	case shell.Integer:
		return []int{int(reply)}
	case shell.Bulk:
		n, _ := strconv.Atoi(string(reply))
		return []int{n}
	case shell.Nil:
		return []int{0}
	case shell.Refusal:
		return []int{-1}
	}
	return numbers
}

func TestModelRefusesATornRead(t *testing.T) {
	const mget, mset = 0, 6
	for read, legal := range map[[2]int]bool{{0, 0}: true, {5, 5}: true, {5, 0}: false} {
		history := []porcupine.Operation{
			{Input: historyInput{mset, 5}, Call: 1, Output: []int(nil), Return: 4},
			{Input: historyInput{mget, 0}, Call: 2, Output: read[:], Return: 3},
		}
		if porcupine.CheckOperations(cellsModel, history) != legal {
			t.Errorf("reading %v during MSET: legal should be %t", read, legal)
		}
	}
}
