package api

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// RowsTrailer is the HTTP trailer in which a live read that ended well gives its number of rows.
const RowsTrailer = "Spile-Rows"

// RowsRequest reads an object in place, with no pipeline and no file.
type RowsRequest struct {
	Subject
	Columns []string `json:"columns,omitempty"`
	Where   string   `json:"where,omitempty"`
	// Limit, if not 0, is the most rows wanted.
	Limit int64 `json:"limit,omitempty"`
	// Format is jsonl (the default), csv or arrow.
	Format string `json:"format,omitempty"`
}

// Rows streams an object's rows. If the read fails midway, the reader ends with an error, not [io.EOF].
func (c *Client) Rows(ctx context.Context, r RowsRequest) (io.ReadCloser, error) {
	query := r.values("format", r.Format, "where", r.Where, "columns", strings.Join(r.Columns, ","))
	if r.Limit != 0 {
		query.Set("limit", strconv.FormatInt(r.Limit, 10))
	}
	reply, err := c.send(ctx, request{method: http.MethodGet, path: "/object/rows", query: query})
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}
