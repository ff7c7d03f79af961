// Package wal keeps the data directory: a log with group commit, snapshots, and the manifest that
// says which files count. It treats records as opaque bytes. docs/storage-format.md draws the files.
package wal

import (
	"encoding/binary"
	"hash/crc32"
)

// FormatVersion is the version of every file that this release writes.
const FormatVersion = 1

// Position is a place in the log's whole history, in bytes. It only rises, across restarts too.
type Position uint64

// A log segment or a snapshot is a header and then frames:
//
//	header  "INGOTDAT"  version  least size
//	        8           4        8
//
//	frame   magic  length  synced  payload CRC  header CRC  records
//	        4      4       8       4            4           length
//
//	record  type  length  data
//	        1     uv
//
// Least size is a size that a segment has durably had, so one that is shorter before it is sealed has been
// cut. It is the only field that is overwritten, and either its old or its new value is true.
//
// Synced is how much of the file was on disk when the frame was written, which is what tells damage
// from a torn tail. The header CRC also covers the directory's seed, the file's number and the frame's
// offset, so that neither a stored value nor a misplaced block can pass for a frame.
const (
	fileMagic        = "INGOTDAT"
	leastSizeOffset  = len(fileMagic) + 4
	fileHeaderBytes  = leastSizeOffset + 8
	frameMagic       = "\xf5Frm"
	frameHeaderBytes = 24

	maxRecordOverhead = frameHeaderBytes + 1 + 2*binary.MaxVarintLen64
)

const (
	recordData = iota + 1
	// A definition holds for the rest of its file.
	recordDefinition
	// A large record goes in parts, each starting with the uvarint id that they share. It counts from
	// its last part, and not at all without it.
	recordPart
	recordLastPart
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func fileHeader(leastSize int64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32([]byte(fileMagic), FormatVersion), uint64(leastSize))
}

// salt ties frames to one file of one directory.
type salt struct {
	seed, number uint64
}

func (s salt) headerChecksum(header []byte, offset int64) uint32 {
	var input [24 + frameHeaderBytes - 4]byte
	binary.LittleEndian.PutUint64(input[0:], s.seed)
	binary.LittleEndian.PutUint64(input[8:], s.number)
	binary.LittleEndian.PutUint64(input[16:], uint64(offset))
	copy(input[24:], header)
	return crc32.Checksum(input[:], castagnoli)
}

// seal fills in the header at the start of frame.
func (s salt) seal(frame []byte, offset, synced int64) {
	payload := frame[frameHeaderBytes:]
	copy(frame, frameMagic)
	binary.LittleEndian.PutUint32(frame[4:], uint32(len(payload)))
	binary.LittleEndian.PutUint64(frame[8:], uint64(synced))
	binary.LittleEndian.PutUint32(frame[16:], crc32.Checksum(payload, castagnoli))
	binary.LittleEndian.PutUint32(frame[20:], s.headerChecksum(frame, offset))
}

type frameHeader struct {
	length, synced int64
	checksum       uint32
}

func (s salt) parseHeader(header []byte, offset int64) (frameHeader, bool) {
	if len(header) < frameHeaderBytes || string(header[:4]) != frameMagic ||
		binary.LittleEndian.Uint32(header[20:]) != s.headerChecksum(header, offset) {
		return frameHeader{}, false
	}
	return frameHeader{
		length:   int64(binary.LittleEndian.Uint32(header[4:])),
		synced:   int64(binary.LittleEndian.Uint64(header[8:])),
		checksum: binary.LittleEndian.Uint32(header[16:]),
	}, true
}

// openFrame leaves room for a header, unless frame has been begun.
func openFrame(frame []byte) []byte {
	if len(frame) == 0 {
		return append(frame, make([]byte, frameHeaderBytes)...)
	}
	return frame
}

// appendRecord adds a record, whose data is head and then body, to a frame.
func appendRecord(frame []byte, kind byte, head, body []byte) []byte {
	frame = binary.AppendUvarint(append(openFrame(frame), kind), uint64(len(head)+len(body)))
	return append(append(frame, head...), body...)
}
