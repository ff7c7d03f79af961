package server

import (
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/internal/check"
	"github.com/ingotdb/ingot/server/internal/rows"
)

func (s *Server) exportRows(st *stream) error {
	request := &pb.ExportRowsRequest{}
	return st.answer(request, func() error {
		if err := check.ExportRows(request); err != nil {
			return err
		}
		return s.backend.ExportRows(st.Context(), request, func(page *pb.ExportRowsResponse) error {
			if !request.Columnar {
				page.Rows, page.Columns = rows.FromColumns(page.Columns, request.Binary), nil
			}
			return st.send(page)
		})
	})
}

func (s *Server) dump(st *stream) error {
	request := &pb.DumpRequest{}
	return st.answer(request, func() error {
		return s.backend.Dump(st.Context(), request, func(page *pb.DumpResponse) error { return st.send(page) })
	})
}
