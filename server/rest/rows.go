package rest

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
)

const (
	// heldBack is how much of a reply waits, so that an early failure can still be told as a problem.
	heldBack = 64 << 10
	// readerPatience is how long a caller who takes no bytes may keep a read open in its system.
	readerPatience = 2 * time.Minute
)

type rowsQuery struct {
	SubjectQuery
	Format  string   `query:"format" enum:"jsonl,csv,arrow" doc:"Default: jsonl. Arrow is the IPC stream format."`
	Columns []string `query:"columns" doc:"Default: all."`
	Where   string   `query:"where"`
	Limit   int64    `query:"limit" minimum:"1" doc:"Default: all rows."`
}

func rowsOperation(r routes) {
	handle(r, givesFile(operation("read-rows", http.MethodGet, "/object/rows", "Read an object in place",
		"Streams the rows, with no pipeline and no staging. A read that fails midway breaks the connection off, so that it cannot pass for complete.")),
		func(_ context.Context, in *rowsQuery) (*huma.StreamResponse, error) {
			return &huma.StreamResponse{Body: func(c huma.Context) {
				request, w := humachi.Unwrap(c)
				r.sendRows(w, request, api.RowsRequest{Subject: in.subject(), Columns: in.Columns, Where: in.Where, Limit: in.Limit, Format: in.Format})
			}}, nil
		})
}

func (r routes) sendRows(w http.ResponseWriter, request *http.Request, wanted api.RowsRequest) {
	if !request.ProtoAtLeast(1, 1) {
		writeProblem(w, service.NewProblem(http.StatusUpgradeRequired, "over HTTP/1.0 a reply that was cut off looks complete",
			"Use HTTP/1.1, in the client and in any proxy."))
		return
	}
	reply := &rowsReply{w: w}
	out := bufio.NewWriterSize(reply, heldBack)
	rows, err := r.svc.Rows(request.Context(), wanted, func(mediaType string) io.Writer {
		reply.mediaType = mediaType
		return out
	})
	if err == nil {
		reply.begin()
		err = out.Flush()
	}
	switch {
	case err == nil:
		w.Header().Set(api.RowsTrailer, strconv.FormatInt(rows, 10))
	case !reply.begun:
		writeProblem(w, report(request.Context(), r.log, "read-rows", err))
	default:
		// The error's text can quote business data, which the server's log must not hold.
		r.log.Warn("Broke off a live read", "connection", wanted.Connection, "object", wanted.Object, "origin", service.Problem(err).Origin)
		panic(http.ErrAbortHandler)
	}
}

// rowsReply sends its header with the first bytes.
type rowsReply struct {
	w         http.ResponseWriter
	mediaType string
	begun     bool
}

func (r *rowsReply) begin() {
	if !r.begun {
		r.begun = true
		r.w.Header().Set("Content-Type", r.mediaType)
		r.w.Header().Set("Trailer", api.RowsTrailer)
		r.w.WriteHeader(http.StatusOK)
	}
}

func (r *rowsReply) Write(data []byte) (int, error) {
	r.begin()
	control := http.NewResponseController(r.w)
	if err := control.SetWriteDeadline(time.Now().Add(readerPatience)); err != nil {
		return 0, err
	}
	n, err := r.w.Write(data)
	_ = control.SetWriteDeadline(time.Time{}) // The same call has just worked.
	return n, err
}
