package valkey

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// maxScanCount keeps one SCAN from holding up a server for long.
const maxScanCount = 20_000

var (
	errBadCursor = backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the cursor is not one that this backend gave")
	errMoved     = notApplied("keys moved between nodes during the scan, so it may have missed some: try again once the cluster has settled")
)

// runKeyspace runs the operations that page through, or span, many names.
func (s *session) runKeyspace(ctx context.Context, operation *pb.Operation) (*pb.Result, error) {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_HScan:
		return fitPage(kind.HScan.GetCount(), func(count int) (*pb.Result, error) {
			p := planHScan(kind.HScan, count)
			if p == nil {
				return nil, errBadCursor
			}
			if err := s.doAll(ctx, p.units...); err != nil {
				return nil, err
			}
			return p.decode(p.units[0].replies), nil
		})
	case *pb.Operation_Scan:
		return fitPage(kind.Scan.GetCount(), func(count int) (*pb.Result, error) {
			response, err := s.scan(ctx, kind.Scan, count)
			return &pb.Result{Kind: &pb.Result_Scan{Scan: response}}, err
		})
	case *pb.Operation_RandomKey:
		key, err := s.randomKey(ctx)
		return &pb.Result{Kind: &pb.Result_RandomKey{RandomKey: &pb.RandomKeyResponse{Key: key}}}, err
	case *pb.Operation_DbSize:
		count, err := s.countKeys(ctx)
		return &pb.Result{Kind: &pb.Result_DbSize{DbSize: &pb.DbSizeResponse{Count: &count}}}, err
	case *pb.Operation_FlushAll:
		// Imports are forgotten first, so that after a failure none claims rows that are gone.
		if err := s.doAll(ctx, &unit{keys: []string{importsKey}, commands: []command{{"UNLINK", importsKey}}, writes: true}); err != nil {
			return nil, err
		}
		if _, _, err := s.onEveryPrimary(ctx, true, "FLUSHDB", "ASYNC"); err != nil {
			return nil, outcomeUnknown("not every node was flushed: %v", err)
		}
		return &pb.Result{Kind: &pb.Result_FlushAll{FlushAll: &pb.FlushAllResponse{}}}, nil
	case *pb.Operation_DeleteMatching:
		deleted, err := s.deleteMatching(ctx, kind.DeleteMatching.GetPattern())
		return &pb.Result{Kind: &pb.Result_DeleteMatching{DeleteMatching: &pb.DeleteMatchingResponse{Deleted: &deleted}}}, err
	}
	return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_UNSUPPORTED, "this backend does not know the operation")
}

func scanCount(asked uint32) int {
	if asked == 0 {
		return backend.DefaultScanCount
	}
	return int(min(asked, maxScanCount))
}

// fitPage asks for less until a page is small enough, since a server's cursor cannot stop part-way.
func fitPage(asked uint32, read func(count int) (*pb.Result, error)) (*pb.Result, error) {
	for count := scanCount(asked); ; {
		result, err := read(count)
		if err != nil || count == 1 || result.SizeVT() <= 2*backend.PageBytes {
			return result, err
		}
		count = max(1, count*backend.PageBytes/result.SizeVT())
	}
}

// onNode runs a command that has no key on one node.
func (s *session) onNode(ctx context.Context, n *node, writes bool, words ...string) (reply, error) {
	u := &unit{commands: []command{words}, writes: writes, target: n}
	s.send(ctx, []*unit{u})
	if err := u.failure(); err != nil {
		return reply{}, err
	}
	return u.replies[0], nil
}

func (s *session) onEveryPrimary(ctx context.Context, writes bool, words ...string) ([]*primary, []reply, error) {
	current, err := s.settled(ctx)
	if err != nil {
		return nil, nil, err
	}
	replies := make([]reply, len(current.primaries))
	for i, p := range current.primaries {
		if replies[i], err = s.onNode(ctx, p.node, writes, words...); err != nil {
			return nil, nil, err
		}
	}
	return current.primaries, replies, nil
}

// settled is the layout as it is now. A command without a key gets no redirect to correct an old one.
func (c *cluster) settled(ctx context.Context) (*layout, error) {
	current, err := c.readLayout(ctx)
	if err != nil {
		return nil, notApplied("cannot learn the cluster's layout: %v", err)
	}
	c.layout.Store(current)
	return current, nil
}

func (s *session) countKeys(ctx context.Context) (int64, error) {
	_, sizes, err := s.onEveryPrimary(ctx, false, "DBSIZE")
	if err != nil {
		return 0, err
	}
	hidden := single(command{"EXISTS", importsKey})
	err = s.doAll(ctx, hidden)
	return max(0, sum(sizes)-sum(hidden.replies)), err
}

func (s *session) randomKey(ctx context.Context) (key *string, err error) {
	primaries, sizes, err := s.onEveryPrimary(ctx, false, "DBSIZE")
	if err != nil || sum(sizes) == 0 {
		return nil, err
	}
	for range 8 {
		chosen := 0
		for rank := rand.N(sum(sizes)); rank >= integer(sizes[chosen]); chosen++ {
			rank -= integer(sizes[chosen])
		}
		picked, err := s.onNode(ctx, primaries[chosen].node, false, "RANDOMKEY")
		if err != nil || !picked.IsNil() && utf8.ValidString(text(picked)) {
			return new(text(picked)), err
		}
	}
	// Nearly every key is one that no reply can name.
	for request := (&pb.ScanRequest{}); ; {
		page, err := s.scan(ctx, request, backend.DefaultScanCount)
		if len(page.GetKeys()) > 0 {
			return &page.Keys[0], nil
		}
		if request.Cursor = page.GetCursor(); request.Cursor == "" {
			return nil, err
		}
	}
}

func (s *session) deleteMatching(ctx context.Context, pattern string) (deleted int64, err error) {
	for at := (position{}); !at.done && err == nil; {
		var keys []string
		if keys, err = s.nextKeys(ctx, &at, &pattern, "", backend.DefaultScanCount); err != nil {
			break
		}
		var units []*unit
		for _, key := range keys {
			units = append(units, &unit{keys: []string{key}, commands: []command{{"UNLINK", key}}, writes: true})
		}
		err = s.doAll(ctx, units...)
		for _, u := range units {
			deleted += sum(u.replies)
		}
	}
	if err != nil && deleted > 0 {
		err = outcomeUnknown("stopped after deleting %d keys: %v", deleted, err)
	}
	return deleted, err
}

// position is how far a scan of the whole cluster has got. Its zero value is the start.
type position struct {
	// fingerprint is that of the layout in which node and cursor mean something.
	fingerprint uint64
	node        uint32
	cursor      uint64
	done        bool
}

const cursorFormat = "%x-%d-%d"

// nextKeys makes one SCAN and moves the position on. It fails with errMoved unless the keys stayed
// on their nodes, which it makes sure of before it reports the end.
func (s *session) nextKeys(ctx context.Context, at *position, pattern *string, typeName string, count int) ([]string, error) {
	current, err := s.layout.Load(), error(nil)
	if at.fingerprint != current.fingerprint {
		if current, err = s.settled(ctx); err != nil {
			return nil, err
		}
	}
	if *at == (position{}) {
		at.fingerprint = current.fingerprint
	}
	if at.fingerprint != current.fingerprint || int(at.node) >= len(current.primaries) {
		return nil, errMoved
	}
	scan := command{"SCAN", fmt.Sprint(at.cursor), "COUNT", decimal(count)}
	if pattern != nil {
		scan = append(scan, "MATCH", *pattern)
	}
	if typeName != "" {
		scan = append(scan, "TYPE", typeName)
	}
	page, err := s.onNode(ctx, current.primaries[at.node].node, false, scan...)
	if err != nil {
		return nil, err
	}
	if at.cursor, _ = elements(page)[0].AsUint64(); at.cursor == 0 {
		at.node++
	}
	if at.done = int(at.node) == len(current.primaries); at.done {
		if s.sharded && slices.ContainsFunc(current.primaries, func(p *primary) bool { return p.migrating(ctx) }) {
			return nil, errMoved
		}
		if current, err = s.settled(ctx); err != nil {
			return nil, err
		}
		if current.fingerprint != at.fingerprint {
			return nil, errMoved
		}
	}
	return slices.DeleteFunc(each(elements(elements(page)[1]), text), func(key string) bool { return strings.HasPrefix(key, hiddenPrefix) }), nil
}

// scan starts over when keys have moved since its cursor was given, so that it misses none.
func (s *session) scan(ctx context.Context, request *pb.ScanRequest, count int) (*pb.ScanResponse, error) {
	var at position
	if cursor := request.GetCursor(); cursor != "" {
		_, _ = fmt.Sscanf(cursor, cursorFormat, &at.fingerprint, &at.node, &at.cursor)
		if cursor != fmt.Sprintf(cursorFormat, at.fingerprint, at.node, at.cursor) {
			return nil, errBadCursor
		}
		if at.fingerprint != s.layout.Load().fingerprint {
			if current, err := s.settled(ctx); err != nil {
				return nil, err
			} else if at.fingerprint != current.fingerprint {
				at = position{}
			}
		}
	}
	typeName := map[pb.KeyType]string{pb.KeyType_KEY_TYPE_STRING: "string", pb.KeyType_KEY_TYPE_HASH: "hash"}[request.GetKeyType()]
	keys, err := s.nextKeys(ctx, &at, request.Pattern, typeName, count)
	// A node that ends early leaves room for the next, so that a small store is one page.
	for err == nil && !at.done && at.cursor == 0 && len(keys) < count {
		var more []string
		more, err = s.nextKeys(ctx, &at, request.Pattern, typeName, count-len(keys))
		keys = append(keys, more...)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return !utf8.ValidString(key) })
	if err == nil && typeName == "" && request.GetKeyType() != pb.KeyType_KEY_TYPE_UNSPECIFIED {
		keys, err = s.keysOfType(ctx, keys, request.GetKeyType())
	}
	if err != nil {
		return nil, err
	}
	response := &pb.ScanResponse{Keys: keys, Cursor: new("")}
	if !at.done {
		response.Cursor = new(fmt.Sprintf(cursorFormat, at.fingerprint, at.node, at.cursor))
	}
	return response, nil
}

func (s *session) keysOfType(ctx context.Context, keys []string, wanted pb.KeyType) (kept []string, err error) {
	var units []*unit
	for _, key := range keys {
		units = append(units, single(command{"TYPE", key}))
	}
	if err := s.doAll(ctx, units...); err != nil {
		return nil, err
	}
	for _, u := range units {
		if keyType(text(u.replies[0])) == wanted {
			kept = append(kept, u.keys[0])
		}
	}
	return kept, nil
}
