package ingot_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
)

type (
	value  = ingot.Value
	values = []ingot.Value
	hash   = map[string]string
)

var (
	hour       = ingot.TTL(time.Hour)
	farAway    = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	persistent = ingot.Lifetime{Exists: true}
)

func TestHashCommands(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	got(c.HSetWith(ctx, "h", ingot.HSetOptions{IfKeyExists: true}, "a", "1")).is(t, ingot.HSetResult{})
	got(c.HSetWith(ctx, "h", ingot.HSetOptions{KeyExpiry: hour}, "a", "1", "b", "")).is(t, ingot.HSetResult{Written: true, Added: 2})
	got(c.HSetWith(ctx, "h", ingot.HSetOptions{IfFieldsMissing: true}, "a", "2")).is(t, ingot.HSetResult{})
	got(c.HSetWith(ctx, "h", ingot.HSetOptions{IfFieldsExist: true}, "z", "2")).is(t, ingot.HSetResult{})
	same(t, got(c.TTL(ctx, "h")).ok(t).TTL.Round(time.Minute), time.Hour)
	got(c.HGetAllEx(ctx, "h", ingot.NoTTL())).is(t, hash{"a": "1", "b": ""})
	got(c.TTL(ctx, "h")).is(t, persistent)
	got(c.HExists(ctx, "h", "b")).is(t, true)
	got(c.HLen(ctx, "h")).is(t, 2)
	got(c.HStrLen(ctx, "h", "a")).is(t, 1)
	got(c.HKeys(ctx, "h")).is(t, []string{"a", "b"})
	got(c.HVals(ctx, "h")).is(t, values{value("1"), {}})
	got(c.GetRows(ctx, []string{"none", "h"}, "b", "z", "a")).is(t, []values{nil, {{}, nil, value("1")}})
	got(c.HIncrBy(ctx, "h", "a", 4)).is(t, 5)
	got(c.HIncrByFloat(ctx, "h", "a", 0.25)).is(t, 5.25)
	got(c.HIncrByEx(ctx, "h", "n", -1, ingot.At(farAway))).is(t, -1)
	same(t, got(c.TTL(ctx, "h")).ok(t).At, farAway)
	same(t, len(got(c.HRandField(ctx, "h", 9, false)).ok(t)), 3)
	same(t, len(got(c.HRandField(ctx, "h", 9, true)).ok(t)), 9)
	got(c.HExpire(ctx, "h", hour, ingot.IfNoTTL, "a", "z")).is(t, []ingot.ExpireOutcome{ingot.ExpireUpdated, ingot.ExpireMissing})
	got(c.HGetEx(ctx, "h", hour, "b")).is(t, values{{}})
	got(c.HPersist(ctx, "h", "b", "n")).is(t, []ingot.ExpireOutcome{ingot.ExpireUpdated, ingot.ExpireUnchanged})
	got(c.HTTL(ctx, "h", "b", "z")).is(t, []ingot.Lifetime{persistent, {}})
	got(c.HGetDel(ctx, "h", "a")).is(t, values{value("5.25")})
	got(c.HDel(ctx, "h", "a", "b")).is(t, 1)
	got(collect(c.HScan(ctx, "h", "n*"))).is(t, []ingot.Field{{Name: "n", Value: value("-1")}})
	got(c.HSet(ctx, "h", "odd")).fails(t, ingot.ErrInvalidRequest)
}

func TestStringCommands(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	check(t, c.MSet(ctx, "a", "ohmytext", "b", "mynewtext"))
	got(c.MSetWith(ctx, ingot.MSetOptions{IfMissing: true}, "a", "x", "c", "y")).is(t, false)
	got(c.MGet(ctx, "a", "c")).is(t, values{value("ohmytext"), nil})
	got(c.LCS(ctx, "a", "b")).is(t, value("mytext"))
	got(c.LCSLen(ctx, "a", "b")).is(t, 6)
	got(c.LCSMatches(ctx, "a", "b", 4)).is(t, []ingot.LCSMatch{{Start1: 4, Start2: 5, Length: 4}})
	got(c.Append(ctx, "a", "!")).is(t, 9)
	got(c.SetRange(ctx, "a", 1, "H")).is(t, 9)
	got(c.GetRange(ctx, "a", 0, 0)).is(t, value("o"))
	got(c.StrLen(ctx, "a")).is(t, 9)
	got(c.GetEx(ctx, "a", hour)).is(t, value("oHmytext!"))
	got(c.SetWith(ctx, "a", "v", ingot.SetOptions{Expiry: ingot.KeepTTL(), ReturnPrevious: true})).
		is(t, ingot.SetResult{Written: true, Previous: value("oHmytext!")})
	same(t, got(c.TTL(ctx, "a")).ok(t).Expires, true)
	digest := got(c.Digest(ctx, "a")).ok(t)
	for condition, holds := range map[ingot.Condition]bool{
		ingot.IfEqual("v"): true, ingot.IfEqual("w"): false, ingot.IfNotEqual("v"): false, ingot.IfNotEqual("w"): true,
		ingot.IfDigestEqual(digest): true, ingot.IfDigestNotEqual(digest): false,
	} {
		check(t, c.Set(ctx, "a", "v"))
		got(c.SetWith(ctx, "a", "v", ingot.SetOptions{Condition: condition})).is(t, ingot.SetResult{Written: holds})
		got(c.DelEx(ctx, "a", condition)).is(t, holds)
	}
	got(c.SetWith(ctx, "none", "v", ingot.SetOptions{Condition: ingot.IfExists()})).is(t, ingot.SetResult{})
	got(c.DelEx(ctx, "b", ingot.Condition{})).fails(t, ingot.ErrInvalidRequest)
	got(c.GetDel(ctx, "b")).is(t, value("mynewtext"))
	got(c.IncrByWith(ctx, "n", 7, ingot.IncrOptions[int64]{})).is(t, ingot.IncrResult[int64]{Value: 7, Added: 7})
	got(c.IncrByWith(ctx, "n", 7, ingot.IncrOptions[int64]{Upper: new(int64(10)), Saturate: true})).is(t, ingot.IncrResult[int64]{Value: 10, Added: 3})
	got(c.IncrByFloat(ctx, "n", 0.5)).is(t, 10.5)
	got(c.IncrByFloatWith(ctx, "n", -20, ingot.IncrOptions[float64]{Lower: new(0.0)})).is(t, ingot.IncrResult[float64]{Value: 10.5})
}

func TestBitmapCommands(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	got(c.SetBits(ctx, "a", true, 1, 9, 20)).is(t, 3)
	got(c.ImportBits(ctx, func(bits *ingot.BitImporter) error { return bits.Add("b", 9, 9, 30) })).is(t, ingot.BitsSummary{Received: 3, Changed: 2})
	got(c.GetBit(ctx, "a", 9)).is(t, true)
	got(c.GetBits(ctx, "a", 0, 1)).is(t, []bool{false, true})
	got(c.BitCountRange(ctx, "a", ingot.BitRange{Start: 1})).is(t, 2)
	got(c.BitPos(ctx, "a", true, ingot.BitRange{Start: 2, InBits: true, End: new(int64(9))})).is(t, 9)
	got(c.BitPos(ctx, "none", true, ingot.BitRange{})).is(t, -1)
	got(c.BitOp(ctx, ingot.BitXor, "x", "a", "b")).is(t, 4)
	got(collect(c.ListBits(ctx, "x", 2))).is(t, []uint64{20, 30})
	both := ingot.BitExpr{Op: ingot.BitAnd, Keys: []string{"a"}, Operands: []ingot.BitExpr{{Key: "b"}}}
	got(c.Query(ctx, ingot.BitQuery{Expr: both, Store: new("both")}, ingot.BitQuery{Expr: ingot.BitExpr{Key: "b"}, Limit: 5})).
		is(t, []ingot.BitQueryResult{{Count: 1}, {Offsets: []uint64{9, 30}}})
	got(c.SetRoaring(ctx, "copy", got(c.GetRoaring(ctx, "both")).ok(t))).is(t, 1)
	got(c.BitField(ctx, "f",
		ingot.BitFieldStep{Bits: 8, Set: new(int64(255))},
		ingot.BitFieldStep{Bits: 8, Increment: new(int64(1)), Overflow: ingot.OverflowFail},
		ingot.BitFieldStep{Bits: 8, Signed: true},
	)).is(t, []*int64{new(int64(0)), nil, new(int64(-1))})
}

func TestKeyCommands(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	got(c.RandomKey(ctx)).is(t, nil)
	check(t, c.Set(ctx, "a", "1"))
	got(c.RandomKey(ctx)).is(t, new("a"))
	got(c.Copy(ctx, "a", "b", false)).is(t, true)
	got(c.Rename(ctx, "a", "b", false)).is(t, false)
	got(c.Rename(ctx, "a", "b", true)).is(t, true)
	got(c.Exists(ctx, "a", "b")).is(t, 1)
	got(c.Type(ctx, "b")).is(t, ingot.TypeString)
	got(c.Expire(ctx, "b", hour, ingot.IfHasTTL)).is(t, ingot.ExpireUnchanged)
	got(c.Expire(ctx, "b", hour, ingot.Always)).is(t, ingot.ExpireUpdated)
	got(c.Persist(ctx, "b")).is(t, ingot.ExpireUpdated)
	same(t, got(c.Inspect(ctx, "b")).ok(t).MemoryBytes > 0, true)
	same(t, got(c.Info(ctx)).ok(t).GetKeys(), 1)
	got(c.DeleteMatching(ctx, "x*")).is(t, 0)
	check(t, c.FlushAll(ctx))
	got(c.DBSize(ctx)).is(t, 0)
}

func TestIteratorsCrossPages(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	var pairs []string
	for i := range 5000 {
		pairs = append(pairs, "k"+strconv.Itoa(i), "v")
	}
	check(t, c.MSet(ctx, pairs...))
	got(c.HSet(ctx, "h", pairs...)).is(t, 5000)
	keys := got(collect(c.Scan(ctx, "", ingot.TypeString))).ok(t)
	slices.Sort(keys)
	same(t, len(slices.Compact(keys)), 5000)
	names := map[string]bool{}
	for _, field := range got(collect(c.HScan(ctx, "h", ""))).ok(t) {
		names[field.Name] = true
	}
	same(t, len(names), 5000)
	offsets := make([]uint32, 600_000)
	for i := range offsets {
		offsets[i] = uint32(3 * i)
	}
	got(c.ImportBits(ctx, func(bits *ingot.BitImporter) error { return bits.Add("bits", offsets...) })).ok(t)
	same(t, len(got(collect(c.ListBits(ctx, "bits", 1))).ok(t)), len(offsets)-1)
	got(c.ImportBits(ctx, func(bits *ingot.BitImporter) error { return bits.Add("h", offsets...) })).fails(t, ingot.ErrWrongType)
}

func TestBatchesAndTransactions(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	var batch ingot.Batch
	batch.Set("s", "5")
	wrong, after := batch.HLen("s"), batch.HSet("h", "f", "v")
	got(after.Result()).fails(t, ingot.ErrNotRun)
	fails(t, c.Run(ctx, &batch), ingot.ErrWrongType)
	got(wrong.Result()).fails(t, ingot.ErrWrongType)
	got(after.Result()).is(t, 1)

	var unsent ingot.Batch
	unsent.Set("s", "6")
	unsent.Get("\xff")
	fails(t, c.Run(ctx, &unsent), ingot.ErrInvalidRequest)

	s, field := ingot.Key("s"), ingot.Key("h").Field("f")
	for guard, holds := range map[ingot.Guard]bool{
		s.Exists(): true, s.Missing(): false, field.Is("v"): true, field.IsNot("v"): false,
		s.Integer(ingot.Less, 6): true, s.Integer(ingot.Greater, 5): false, ingot.Key("h").HLen(ingot.Equal, 1): true,
	} {
		var then, otherwise ingot.Batch
		replies := map[bool]*ingot.Reply[value]{true: then.Get("s"), false: otherwise.Get("s")}
		got(c.Transact(ctx, ingot.Transaction{If: []ingot.Guard{guard}, Then: &then, Else: &otherwise})).is(t, holds)
		got(replies[holds].Result()).is(t, value("5"))
		got(replies[!holds].Result()).fails(t, ingot.ErrNotRun)
	}
}
