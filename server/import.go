package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/check"
	"github.com/ingotdb/ingot/server/internal/rows"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// rowImport is one ImportRows or StreamRows stream. Three stages overlap: the inbox receives and
// scans, the handler's goroutine screens and applies, and a checkpoint's goroutine waits for the disk
// (import_checkpoint.go). All fields belong to the handler's goroutine.
type rowImport struct {
	server *Server
	stream *stream
	// answers is set for StreamRows, which reports as it goes.
	answers bool
	// stopped ends when the stream must take no more rows.
	stopped context.Context
	stop    context.CancelCauseFunc

	// options is nil until the first message, and running until that message has been accepted.
	options *pb.ImportOptions
	running *runningImport
	writer  backend.RowWriter
	rules   rows.Rules
	batch   rows.Batch
	// row is the number of the next row to arrive.
	row uint64
	// state covers every row applied so far, durable or not.
	state importState
	checkpoints
	burst burst
}

func (s *Server) importRows(st *stream) error {
	summary, err := (&rowImport{server: s, stream: st}).run()
	if err != nil {
		return err
	}
	return st.send(summary)
}

// streamRows relies on its request having the same fields as that of importRows.
func (s *Server) streamRows(st *stream) error {
	_, err := (&rowImport{server: s, stream: st, answers: true}).run()
	return err
}

func (im *rowImport) run() (*pb.ImportRowsResponse, error) {
	im.stopped, im.stop = im.server.stopContext(im.stream.Call)
	defer im.stop(nil)
	im.writer = im.server.backend.NewRowWriter()
	defer im.writer.Close()
	defer func() { im.server.imports.remove(im.running) }()

	err := im.receive()
	if im.running == nil {
		if err != nil {
			return nil, importFailure{err, im.durable.summary()}
		}
		return im.durable.summary(), im.answer(im.durable, nil)
	}
	err = im.finish(err)
	summary := im.durable.summary()
	im.log(err)
	if err != nil {
		return nil, importFailure{fmt.Errorf("%w; the import got to row %d: every row before that is dealt with", err, summary.GetNextRow()), summary}
	}
	return summary, nil
}

// log records the end of an import, unless it was brief and went well: a service may make thousands of those.
func (im *rowImport) log(failure error) {
	level, took := slog.LevelInfo, time.Since(im.running.startedAt)
	var outcome any = "ok"
	if failure != nil {
		outcome = failure
	} else if took < time.Second {
		level = slog.LevelDebug
	}
	im.server.logger.Log(im.stream.Context(), level, "import ended", "import_id", im.options.ImportId, "peer", im.running.peer,
		"written", im.durable.written, "rejected", im.durable.rejected, "next_row", im.durable.nextRow,
		"took", took.Round(time.Millisecond), "outcome", outcome)
}

// receive applies messages until the caller finishes, which gives nil, or the stream must end.
func (im *rowImport) receive() error {
	inbox := im.stream.NewInbox(im.stream.schema)
	defer inbox.Close()
	for im.stopped.Err() == nil {
		message, open := inbox.Poll() // the busy case, which is cheaper by itself
		if !open {
			select {
			case message, open = <-inbox.Messages:
				inbox.Taken(&message)
			case <-im.checkpointDone:
				if err := im.advance(); err != nil {
					return err
				}
				continue
			case <-im.stopped.Done():
				continue
			}
		}
		if !open {
			if errors.Is(inbox.Err(), io.EOF) {
				return nil
			}
			return inbox.Err()
		}
		if err := im.acceptBurst(message, inbox); err != nil {
			return err
		}
	}
	return context.Cause(im.stopped)
}

// accept checks a whole message before it applies any of it.
func (im *rowImport) accept(message *wire.Message) error {
	request, hasRows, err := rows.DecodeRequest(message)
	if err == nil {
		err = im.checkRequest(request, hasRows)
	}
	if err == nil && im.running == nil {
		err = im.begin()
	}
	if err == nil && request.GetPrepare() != nil {
		err = im.prepare(request.Prepare.Fields)
	}
	if err == nil && (hasRows || request.GetColumns() != nil) {
		err = im.applyRows(request.GetColumns(), message.Data)
	}
	if err != nil {
		return err
	}
	return im.checkRejects()
}

func (im *rowImport) checkRequest(request *pb.ImportRowsRequest, hasRows bool) error {
	if im.options == nil {
		var err error
		if im.options, err = detach(request.GetOptions()); err != nil {
			return err
		}
		if err := check.ImportOptions(im.options, im.server.options.Now); err != nil {
			return err
		}
	} else if request.GetOptions() != nil {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "options may be in the first message only")
	}
	fields := im.rules.Fields
	if prepare := request.GetPrepare(); prepare != nil {
		if err := check.Prepare(prepare); err != nil {
			return err
		}
		// Later field-sets may differ, but a name that even the first lacks is surely a mistake.
		if fields == 0 {
			if err := check.FieldsOfOptions(im.options, prepare); err != nil {
				return err
			}
		}
		fields = len(prepare.Fields)
	}
	switch columns := request.GetColumns(); {
	case hasRows && columns != nil:
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "a message has either rows or columns, not both")
	case fields == 0 && (hasRows || columns != nil):
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_NOT_PREPARED, "rows came before any prepare: declare the field names on this stream first")
	case columns != nil:
		return rows.CheckColumns(columns, fields)
	}
	return nil
}

func (im *rowImport) prepare(fields []string) error {
	plan := backend.RowPlan{Mode: importMode(im.options), VersionField: -1}
	for _, field := range fields {
		plan.Fields = append(plan.Fields, strings.Clone(field)) // the message's buffer is used again
	}
	if im.options.VersionField != nil {
		plan.VersionField = slices.Index(fields, *im.options.VersionField)
	}
	if len(im.options.FieldTtls) > 0 {
		ttls := map[string]time.Duration{}
		for _, ttl := range im.options.FieldTtls {
			ttls[ttl.GetField()] = time.Duration(backend.Milliseconds(ttl.Ttl)) * time.Millisecond
		}
		for _, field := range fields {
			plan.FieldTTLs = append(plan.FieldTTLs, ttls[field])
		}
	}
	im.rules.Fields, im.rules.VersionField, im.rules.Versioned = len(fields), plan.VersionField, im.options.VersionField != nil
	return im.writer.Prepare(plan)
}
