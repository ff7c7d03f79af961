package main

import (
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func init() { register("calls/keyspace", benchKeyspace) }

// benchKeyspace times the jobs that visit every key: a full scan, deleting the tenth of the keys that
// match a pattern, and deleting the rest.
func benchKeyspace(b *bench) {
	const pattern = "user:*7"
	t := narrow.slice(0, b.scaled(callKeys))
	scan, remove := b.line("scan", "keys/s", atLeast(1)), b.line("delete-matching", "keys/s", atLeast(1))
	flush := b.line("flush-all", "keys/s", atLeast(1))
	rows := float64(t.rows)
	b.alternate(func(side string) {
		s := b.start(side, forWrites)
		s.load(t)
		seen := 0
		scan.add(side, rows/seconds(func() { s.scan("*", func(keys []string) { seen += len(keys) }) }))
		expect("a scan of "+side+" sees every key", seen >= t.rows, true)

		remove.add(side, rows/seconds(func() {
			if s.isPeer() {
				s.scan(pattern, func(keys []string) { s.do(append([]string{"UNLINK"}, keys...)...) })
			} else {
				must(pb.NewKeysServiceClient(s.conn).DeleteMatching(b.ctx, &pb.DeleteMatchingRequest{Pattern: new(pattern)}))
			}
		}))
		expect("keys left in "+side, s.keyCount(), t.rows-(t.rows+2)/10)

		flush.add(side, rows/seconds(func() { s.replies([]call{pair(&pb.FlushAllRequest{Confirm: true}, "FLUSHALL")}, identical) }))
		expect("keys left in "+side, s.keyCount(), 0)
	})
}

// scan visits each page of matching keys that is not empty.
func (s *server) scan(pattern string, visit func(keys []string)) {
	const pageKeys = 1000
	request := &pb.ScanRequest{Pattern: &pattern, Count: pageKeys}
	var cursor uint64
	for more := true; more; {
		var keys []string
		if s.isPeer() {
			page := must(s.peer.Do(s.b.ctx, s.peer.B().Scan().Cursor(cursor).Match(pattern).Count(pageKeys).Build()).AsScanEntry())
			keys, cursor, more = page.Elements, page.Cursor, page.Cursor != 0
		} else {
			page := must(pb.NewKeysServiceClient(s.conn).Scan(s.b.ctx, request))
			keys, request.Cursor, more = page.GetKeys(), page.GetCursor(), page.GetCursor() != ""
		}
		if len(keys) > 0 {
			visit(keys)
		}
	}
}
