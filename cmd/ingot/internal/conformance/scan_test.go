package conformance

import (
	"slices"
	"strings"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func init() {
	goCases["scan/keys-while-tables-resize"] = func(s *store) {
		s.scanWhileResizing(
			func(name string) *pb.Operation { return operation("SET", name, "v") },
			func(name string) *pb.Operation { return operation("DEL", name) },
			func(cursor string) ([]string, string) {
				page, err := s.keys.Scan(s.Context(), &pb.ScanRequest{Cursor: cursor, Count: 500})
				s.check(err)
				return page.GetKeys(), page.GetCursor()
			})
	}
	goCases["scan/fields-while-the-table-resizes"] = func(s *store) {
		s.scanWhileResizing(
			func(name string) *pb.Operation { return operation("HSET", "h", name, "v") },
			func(name string) *pb.Operation { return operation("HDEL", "h", name) },
			func(cursor string) (names []string, next string) {
				page, err := s.hashes.HScan(s.Context(), &pb.HScanRequest{Key: new("h"), Cursor: cursor, Count: 500})
				s.check(err)
				for _, field := range page.GetFields() {
					names = append(names, field.GetName())
				}
				return names, page.GetCursor()
			})
	}
	goCases["scan/pages-are-cut-by-bytes"] = pagesAreCutByBytes
}

// scanWhileResizing makes the data ten times larger and smaller again between the pages of a scan.
// Names that stay are added among those that go, so that removals move them about.
func (s *store) scanWhileResizing(add, remove func(string) *pb.Operation, scan func(cursor string) ([]string, string)) {
	staying, passing := numbered("stays:", 3000), numbered("goes:", 30_000)
	run := func(makeOperation func(string) *pb.Operation, names []string) {
		request := &pb.BatchRequest{}
		for _, name := range names {
			request.Operations = append(request.Operations, makeOperation(name))
		}
		response, err := s.batches.Batch(s.Context(), request)
		s.check(err)
		if i := slices.IndexFunc(response.GetResults(), func(r *pb.Result) bool { return r.GetError() != nil }); i >= 0 {
			s.Fatal(response.GetResults()[i])
		}
	}
	run(add, slices.Concat(passing[:15_000], staying, passing[15_000:]))

	changes := map[int]func(string) *pb.Operation{3: remove, 4: add, 20: remove, 21: add, 30: remove}
	seen, pages := map[string]bool{}, 0
	for cursor := ""; pages == 0 || cursor != ""; {
		var names []string
		names, cursor = scan(cursor)
		for _, name := range names {
			seen[name] = true
		}
		if pages++; changes[pages] != nil {
			run(changes[pages], passing)
		}
	}
	if pages <= 20 {
		s.Fatalf("the scan ended after %d pages, before the data had grown and shrunk", pages)
	}
	if missed := slices.DeleteFunc(staying, func(name string) bool { return seen[name] }); len(missed) > 0 {
		s.Fatalf("the scan missed %d names, such as %s", len(missed), missed[0])
	}
}

func pagesAreCutByBytes(s *store) {
	names := numbered(strings.Repeat("n", 50_000), 120)
	for _, name := range names {
		s.do("HSET", "h", name, "v")
		s.do("SET", name, "v")
	}
	keys, fields := map[string]bool{}, map[string]bool{}
	for request := (&pb.ScanRequest{KeyType: pb.KeyType_KEY_TYPE_STRING}); ; {
		page, err := s.keys.Scan(s.Context(), request)
		s.check(err)
		s.checkPage(page)
		for _, key := range page.GetKeys() {
			keys[key] = true
		}
		if request.Cursor = page.GetCursor(); request.Cursor == "" {
			break
		}
	}
	for request := (&pb.HScanRequest{Key: new("h")}); ; {
		page, err := s.hashes.HScan(s.Context(), request)
		s.check(err)
		s.checkPage(page)
		for _, field := range page.GetFields() {
			fields[field.GetName()] = true
		}
		if request.Cursor = page.GetCursor(); request.Cursor == "" {
			break
		}
	}
	s.equal("keys and fields", []int{len(keys), len(fields)}, []int{len(names), len(names)})
	s.equal("keys that the shell lists", len(s.do("KEYS", "n*").(shell.Array)), len(names))
}
