package shell

import (
	"context"
	"errors"
	"io"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// hImport keeps field-sets in the session. The server binds one only to a stream, and each SET needs
// its own answer, so each is a stream of one row.
func (s *Session) hImport(ctx context.Context, a *arguments) (Reply, error) {
	word := a.word()
	switch upper(word) {
	case "SET":
		return s.importRow(ctx, a)
	case "PREPARE":
		name, fields := a.word(), a.names()
		seen := map[string]bool{}
		for _, field := range fields {
			if seen[field] {
				a.failf("field %s is given twice", mention(field))
			}
			seen[field] = true
		}
		if a.finish() == "" {
			s.fieldSets[name] = fields
			return statusOK, nil
		}
	case "DISCARD":
		if name := a.word(); a.finish() == "" {
			existed := s.fieldSets[name] != nil
			delete(s.fieldSets, name)
			return oneIf(existed), nil
		}
	case "DISCARDALL":
		if count := len(s.fieldSets); a.finish() == "" {
			clear(s.fieldSets)
			return Integer(count), nil
		}
	default:
		a.failUsage("unknown subcommand " + mention(word))
	}
	return a.fault, nil
}

func (s *Session) importRow(ctx context.Context, a *arguments) (Reply, error) {
	key, name := a.name(), a.word()
	values := oneOrMore(a, func() []byte { return []byte(a.word()) })
	if s.fieldSets[name] == nil {
		a.failf("no field-set is prepared as %s", mention(name))
	}
	if fault := a.finish(); fault != "" {
		return fault, nil
	}
	stream, err := pb.NewImportServiceClient(s.conn).ImportRows(ctx)
	if err != nil {
		return nil, err
	}
	err = stream.Send(&pb.ImportRowsRequest{
		Prepare: &pb.Prepare{Fields: s.fieldSets[name]},
		Rows:    []*pb.Row{{Key: key, BinaryValues: values}},
	})
	if err == nil || errors.Is(err, io.EOF) { // after EOF, the receive has the cause
		_, err = stream.CloseAndRecv()
	}
	if summary, _ := Detail[*pb.ImportRowsResponse](err); len(summary.GetRejects()) > 0 {
		reject := summary.GetRejects()[0]
		failure := &pb.OperationError{Message: reject.GetMessage()}
		if reject.GetReason() == pb.RejectReason_REJECT_REASON_WRONG_TYPE {
			failure.Reason = pb.ErrorReason_ERROR_REASON_WRONG_TYPE
		}
		return refusalOf(failure), nil
	}
	return statusOK, err
}
