package ingot

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// BitsSummary is the account of [Client.ImportBits].
type BitsSummary struct {
	Received int64
	// Changed counts the bits that were clear before.
	Changed int64
}

// BitImporter sets bits in bulk. It is not safe for concurrent use.
type BitImporter struct {
	stream pb.BitmapService_ImportBitsClient
	byKey  map[string]*pb.KeyBits
	open   pb.ImportBitsRequest
	bytes  int
	err    error
}

// ImportBits runs add, and returns once the bits that it added are durable. After an error some of
// them may be set; repeating the import is harmless.
func (c *Client) ImportBits(ctx context.Context, add func(*BitImporter) error) (BitsSummary, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := pb.NewBitmapServiceClient(c.conn).ImportBits(ctx)
	if err != nil {
		return BitsSummary{}, AsError(err)
	}
	importer := &BitImporter{stream: stream, byKey: map[string]*pb.KeyBits{}}
	if err := add(importer); err != nil {
		return BitsSummary{}, err
	}
	if importer.send(); importer.err != nil {
		return BitsSummary{}, importer.err
	}
	reply, err := stream.CloseAndRecv()
	return BitsSummary{Received: reply.GetReceived(), Changed: reply.GetChanged()}, AsError(err)
}

// Add sets bits of a key. Keys and offsets may come in any order.
func (b *BitImporter) Add(key string, offsets ...uint32) error {
	for len(offsets) > 0 && b.err == nil {
		bits := b.byKey[key]
		if bits == nil {
			if err := checkNames(key); err != nil {
				return err
			}
			bits = &pb.KeyBits{Key: new(key)}
			b.byKey[key], b.open.Bits = bits, append(b.open.Bits, bits)
			b.bytes += len(key) + 8
		}
		count := min(len(offsets), batchBytes/4)
		packed := slices.Grow(bits.PackedOffsets, 4*count)
		for _, offset := range offsets[:count] {
			packed = binary.LittleEndian.AppendUint32(packed, offset)
		}
		bits.PackedOffsets, offsets = packed, offsets[count:]
		if b.bytes += 4 * count; b.bytes >= batchBytes {
			b.send()
		}
	}
	return b.err
}

func (b *BitImporter) send() {
	if b.bytes == 0 || b.err != nil {
		return
	}
	b.err = sendError(b.stream.Send(&b.open), b.stream.CloseAndRecv)
	b.open.Bits, b.bytes = nil, 0
	clear(b.byKey)
}

// sendError gives the server's own error for a client stream's send, which by itself says only EOF.
func sendError[Reply any](err error, finish func() (Reply, error)) error {
	if errors.Is(err, io.EOF) {
		if _, cause := finish(); cause != nil {
			err = cause
		}
	}
	return AsError(err)
}
