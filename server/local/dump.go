package local

import (
	"bytes"
	"context"
	"unicode/utf8"

	"github.com/ingotdb/ingot/engine"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

// dumpItemBytes is about what an entry or a field takes beyond its names and values.
const dumpItemBytes = 24

// dumper gathers entries into pages.
type dumper struct {
	send func(*pb.DumpResponse) error
	page *pb.DumpResponse
	size int
	// arena is the page's. It is never recycled, since send may keep the page.
	arena  *fastpb.Arena
	fields []*pb.DumpField
}

var (
	dumpEntryKind     = fastpb.NewKind[pb.DumpEntry]()
	dumpFieldKind     = fastpb.NewKind[pb.DumpField]()
	dumpFieldListKind = fastpb.NewKind[*pb.DumpField]()
)

func (l *local) Dump(ctx context.Context, request *pb.DumpRequest, send func(*pb.DumpResponse) error) error {
	d := dumper{send: send, page: &pb.DumpResponse{}, arena: fastpb.NewArena()}
	if err := l.store.Walk(ctx, patternOf(request.Pattern), d.addItem); err != nil || d.size == 0 {
		return translate(err)
	}
	return send(d.page)
}

func (d *dumper) grow(size int) error {
	if d.size += size + dumpItemBytes; d.size < backend.PageBytes {
		return nil
	}
	page := d.page
	d.page, d.size, d.arena = &pb.DumpResponse{}, 0, fastpb.NewArena()
	return d.send(page)
}

func (d *dumper) addItem(item *engine.Item) error {
	key := append(d.arena.Room(len(item.Key)), item.Key...)
	if !hasTextNames(item) {
		d.page.Omitted = append(d.page.Omitted, &pb.OmittedKey{Key: key, Reason: "its name, or a field's, is not UTF-8"})
		return d.grow(len(key))
	}
	if item.Type == engine.TypeHash {
		return d.addHash(key, item)
	}
	data, bits := item.Text()
	if data = bytes.Clone(data); bits != nil {
		data = bits.AppendEncoded(nil)
	}
	for more := true; more; {
		piece := data[:min(len(data), backend.PageBytes)]
		data, more = data[len(piece):], len(piece) < len(data)
		entry := &pb.DumpEntry{Key: key, DeadlineMs: item.DeadlineMs, Continues: more, Value: &pb.DumpEntry_Plain{Plain: piece}}
		if bits != nil {
			entry.Value = &pb.DumpEntry_Bitmap{Bitmap: piece}
		}
		d.page.Entries = append(d.page.Entries, entry)
		if err := d.grow(len(key) + len(piece)); err != nil {
			return err
		}
	}
	return nil
}

func (d *dumper) addHash(key []byte, item *engine.Item) error {
	size := 0
	endEntry := func(more bool) error {
		entry := dumpEntryKind.New(d.arena)
		entry.Key, entry.DeadlineMs, entry.Continues = key, item.DeadlineMs, more
		hash := entry.NewHash(d.arena)
		hash.Fields = dumpFieldListKind.Make(d.arena, len(d.fields))
		copy(hash.Fields, d.fields)
		d.page.Entries = append(d.page.Entries, entry)
		added := len(key) + size
		d.fields, size = d.fields[:0], 0
		return d.grow(added)
	}
	err := item.EachField(func(name string, value []byte, deadlineMs int64) (err error) {
		if size > 0 && size+len(value) >= backend.PageBytes {
			err = endEntry(true)
		}
		both, field := d.arena.Room(len(name)+len(value)), dumpFieldKind.New(d.arena)
		both = append(append(both, name...), value...)
		field.Name, field.Value, field.DeadlineMs = both[:len(name):len(name)], both[len(name):], deadlineMs
		d.fields = append(d.fields, field)
		size += len(both) + dumpItemBytes
		return err
	})
	if err != nil {
		return err
	}
	return endEntry(false)
}

func hasTextNames(item *engine.Item) bool {
	if item.Type == engine.TypeHash && item.EachField(func(name string, _ []byte, _ int64) error { return checkName(name) }) != nil {
		return false
	}
	return utf8.Valid(item.Key)
}
