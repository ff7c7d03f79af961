package valkey

import (
	"context"
	"math/rand/v2"
	"unicode/utf8"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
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
		if err := s.doAll(ctx, singleWrite(command{"UNLINK", importsKey})); err != nil {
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
			units = append(units, singleWrite(command{"UNLINK", key}))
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
