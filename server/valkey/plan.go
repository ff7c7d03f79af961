package valkey

import (
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// plan is an operation as the server's own commands.
//
// An operation has one only if those commands give Ingot's answers on every supported server, and
// cannot change data and then fail. That rules out writes that return values of any size, because
// the reply must be known to fit first.
type plan struct {
	units []*unit
	// decode takes the replies to all the commands, none of them an error.
	decode func([]reply) *pb.Result
	// metered says that the reply can be large.
	metered bool
}

// plan returns nil for an operation that has none.
func (c *cluster) plan(operation *pb.Operation) *plan {
	keys, traits := backend.Classify(operation, nil)
	var p *plan
	for _, planner := range []func(*pb.Operation) *plan{planHash, planString, planBits, planKey} {
		if p = planner(operation); p != nil {
			break
		}
	}
	if p == nil {
		p = c.planSpanning(operation)
	} else if p.units[0].keys = keys; !c.together(keys) {
		return nil
	}
	if p != nil {
		p.metered = traits.Repeatable
		for _, u := range p.units {
			u.writes = traits.Writes()
		}
	}
	return p
}

// step is a plan of one atomic step.
func step(decode func([]reply) *pb.Result, commands ...command) *plan {
	return &plan{units: []*unit{{commands: commands}}, decode: decode}
}

// maxChainWords keeps a command within what Lua can pass on.
const maxChainWords = 4000

// chain is a plan of commands on one key, each of which runs only if those before it succeeded.
// Integer replies pass through Lua's doubles, so they are exact only up to 2^53.
func chain(decode func([]reply) *pb.Result, commands ...command) *plan {
	if len(commands) == 1 {
		return step(decode, commands...)
	}
	call := command{"EVALSHA", chainScript, "1", commands[0][1]}
	for _, c := range commands {
		if len(c) > maxChainWords {
			return nil
		}
		call = append(append(call, decimal(len(c)-2), c[0]), c[2:]...)
	}
	return step(func(r []reply) *pb.Result { return decode(elements(r[0])) }, call)
}

// result is what became of a plan whose units have run.
func (p *plan) result(meter backend.Meter) *pb.Result {
	var replies []reply
	for _, u := range p.units {
		if u.err != nil && u.writes && slices.ContainsFunc(p.units, func(u *unit) bool { return u.err == nil }) {
			return backend.Failure(outcomeUnknown("only some of the keys were reached: %v", u.err))
		} else if u.err != nil {
			return backend.Failure(u.err)
		}
		replies = append(replies, u.replies...)
	}
	return p.finish(replies, meter)
}

func (p *plan) finish(replies []reply, meter backend.Meter) *pb.Result {
	if err := firstError(replies); err != nil {
		return backend.Failure(err)
	}
	result := p.decode(replies)
	if p.metered {
		if err := meter.Take(result.SizeVT()); err != nil {
			return backend.Failure(err)
		}
	}
	return result
}

// planList is the plans of a transaction's list as one unit.
type planList struct {
	unit
	plans []*plan
}

// planAll returns nil unless every operation has a plan.
func (c *cluster) planAll(operations []*pb.Operation) *planList {
	list := &planList{}
	for _, operation := range operations {
		p := c.plan(operation)
		if scan := operation.GetHScan(); scan != nil {
			p = planHScan(scan, scanCount(scan.GetCount()))
		}
		if p == nil {
			return nil
		}
		list.plans = append(list.plans, p)
		for _, u := range p.units {
			list.keys, list.commands = append(list.keys, u.keys...), append(list.commands, u.commands...)
		}
	}
	return list
}

func (l *planList) results(meter backend.Meter) (results []*pb.Result) {
	rest := l.replies
	for _, p := range l.plans {
		count := 0
		for _, u := range p.units {
			count += len(u.commands)
		}
		results, rest = append(results, p.finish(rest[:count], meter)), rest[count:]
	}
	return results
}

func valueText(v *pb.Value) string { return string(backend.Bytes(v)) }

func orOne[N int64 | uint64](n *N) N {
	if n == nil {
		return 1
	}
	return *n
}
