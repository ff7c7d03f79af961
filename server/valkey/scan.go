package valkey

import (
	"context"
	"fmt"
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

// position is how far a scan of the whole cluster has got. Its zero value is the start.
type position struct {
	// fingerprint is that of the layout in which node and cursor mean something.
	fingerprint uint64
	node        uint32
	cursor      uint64
	done        bool
}

const cursorFormat = "%x-%d-%d"

// layoutFor is the layout in use if it has the fingerprint. Otherwise either may be old, so it is read again.
func (c *cluster) layoutFor(ctx context.Context, fingerprint uint64) (*layout, error) {
	if current := c.layout.Load(); current.fingerprint == fingerprint {
		return current, nil
	}
	return c.settled(ctx)
}

// nextKeys makes one SCAN and moves the position on. It fails with errMoved unless the keys stayed
// on their nodes, which it makes sure of before it reports the end.
func (s *session) nextKeys(ctx context.Context, at *position, pattern *string, typeName string, count int) ([]string, error) {
	current, err := s.layoutFor(ctx, at.fingerprint)
	if err != nil {
		return nil, err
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
		current, err := s.layoutFor(ctx, at.fingerprint)
		if err != nil {
			return nil, err
		}
		if at.fingerprint != current.fingerprint {
			at = position{}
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
