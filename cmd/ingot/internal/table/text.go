package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// textCheck returns why some text is not what the encoding promised, or "".
type textCheck func(text []byte) string

func checkUTF8(text []byte) string {
	if utf8.Valid(text) {
		return ""
	}
	return "has bytes that are not UTF-8; name the encoding, as in --encoding windows-1252, or keep the bytes with --encoding binary"
}

// checkDecoded finds what a decoder puts in place of bytes that its encoding lacks.
func checkDecoded(text []byte) string {
	if bytes.Contains(text, []byte("\uFFFD")) {
		return "has bytes that are not in the given --encoding"
	}
	return checkUTF8(text)
}

// textPadding is the room after a batch's text, so that scanners can read whole words.
const textPadding = 128

// textSource hands a text file to its reader a batch at a time. The reader takes whole records from
// the front, and what is left begins the next batch.
type textSource struct {
	name    string
	read    func(buffer []byte) (int, error)
	check   textCheck
	lineEnd byte

	rest    []byte // read but not yet taken; may lie in the last batch
	line    int64  // the line on which rest begins
	isEnded bool   // nothing follows rest
	// isDrained means that rest has no whole record, so none is held up by waiting for more.
	isDrained bool
}

// readRows gives cutRows text until it has added a row. cutRows returns where its rows end.
func (s *textSource) readRows(b *Batch, rows *grid, cutRows func(*Batch) (int, error)) error {
	for needsMore := false; b.Rows == 0; needsMore = true {
		if s.isEnded && len(s.rest) == 0 {
			return io.EOF
		}
		if err := s.fill(b, needsMore); err != nil {
			return err
		}
		taken, err := cutRows(b)
		if err != nil && b.Rows == 0 { // Otherwise the next read begins with it.
			return err
		}
		rows.flush(b)
		s.take(taken)
		s.isDrained = !b.isFull()
		if b.Rows > 0 {
			lastLine := s.line - int64(bytes.Count(b.text[b.records[b.Rows-1].start:taken], []byte{s.lineEnd}))
			b.isRowPerLine = b.records[0].start == 0 && lastLine == b.first+int64(b.Rows-1)
		}
	}
	return nil
}

// fill makes rest, and more of the file, the batch's text. A line end follows it, to stop any scan.
func (s *textSource) fill(b *Batch, needsMore bool) error {
	size := batchBytes
	if needsMore {
		if len(s.rest) > maxRecordBytes {
			return s.errorf("the record is longer than the limit of %d MiB; is a quote or bracket left open?", maxRecordBytes>>20)
		}
		if len(s.rest) > size/2 {
			size = min(4*len(s.rest), maxRecordBytes+2)
		}
	}
	if size = max(size, len(s.rest)); cap(b.text) < size+textPadding {
		b.text = make([]byte, size+textPadding)
	}
	text := b.text[:size+textPadding]
	length := copy(text, s.rest)
	if !s.isEnded && length < size && (needsMore || s.isDrained) {
		n, err := s.read(text[length:size])
		length += n
		if s.isEnded = errors.Is(err, io.EOF); err != nil && !s.isEnded {
			return err
		}
	}
	text[length] = s.lineEnd
	b.text, b.first, s.rest = text[:length+1], s.line, text[:length]
	b.countedBytes, b.countedLines = 0, 0
	return nil
}

// take drops the first bytes of rest.
func (s *textSource) take(length int) {
	s.line += int64(bytes.Count(s.rest[:length], []byte{s.lineEnd}))
	s.rest = s.rest[length:]
}

// extend reads more into rest, before the first batch.
func (s *textSource) extend() error {
	return s.fill(new(Batch), true)
}

// checkForRecords returns the check that each record of rest needs: none when the whole is good.
func (s *textSource) checkForRecords() textCheck {
	whole := s.rest
	for !s.isEnded && len(whole) > 0 && whole[len(whole)-1] >= utf8.RuneSelf {
		whole = whole[:len(whole)-1] // A character may be cut in two, but then so is its record.
	}
	if s.check(whole) == "" {
		return nil
	}
	return s.check
}

func (s *textSource) errorf(format string, args ...any) error {
	return lineError{fmt.Sprintf("line %d of %s", s.line, s.name), fmt.Sprintf(format, args...)}
}

// begin learns the line end, drops the lines to skip and blank ones, and returns the first byte
// that is not a space.
func (s *textSource) begin(options *Options) (byte, error) {
	for s.lineEnd = findLineEnd(s.rest); s.lineEnd == 0; s.lineEnd = findLineEnd(s.rest) {
		if s.isEnded || len(s.rest) >= batchBytes {
			s.lineEnd = '\n'
			if bytes.IndexByte(s.rest, '\n') < 0 && bytes.IndexByte(s.rest, '\r') >= 0 {
				s.lineEnd = '\r'
			}
			break
		}
		if err := s.extend(); err != nil {
			return 0, err
		}
	}
	// A file of rejected rows is read with the flags of its source, but has a plain header.
	if bytes.HasPrefix(bytes.TrimLeft(s.rest, `{"`), []byte(NoteColumn)) {
		options.SkipLines, options.Columns = 0, nil
	}
	for {
		end := bytes.IndexByte(s.rest, s.lineEnd)
		line := s.rest
		if end >= 0 {
			line = s.rest[:end+1]
		}
		content := bytes.TrimSpace(line)
		switch {
		case s.line > int64(options.SkipLines) && len(content) > 0:
			return content[0], nil
		case end >= 0:
			s.take(len(line))
		case s.isEnded:
			return 0, ErrEmpty
		default:
			if err := s.extend(); err != nil {
				return 0, err
			}
		}
	}
}

// findLineEnd returns '\r' if the first line ends in that alone, '\n' if it ends otherwise, and 0
// if the text does not tell.
func findLineEnd(text []byte) byte {
	isQuoted := false
	for i, c := range text {
		switch {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == '\n':
			return '\n'
		case c == '\r' && i+1 < len(text) && text[i+1] != '\r' && text[i+1] != '\n':
			return '\r'
		}
	}
	return 0
}

// readFull differs from io.ReadFull in that it tells a plain end from a truncated archive.
func readFull(source io.Reader, buffer []byte) (length int, err error) {
	for length < len(buffer) && err == nil {
		var n int
		n, err = source.Read(buffer[length:])
		length += n
	}
	return length, err
}
