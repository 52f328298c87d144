package rest

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
)

// download is a file that is small enough to hold in memory.
type download struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func fileReply(file api.SchemaFile, err error) (*download, error) {
	return &download{ContentType: file.ContentType, Disposition: service.Attachment(file.Name), Body: file.Content}, err
}

func streamed(file service.Stream, err error) (*huma.StreamResponse, error) {
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		c.SetHeader("Content-Type", file.ContentType)
		c.SetHeader("Content-Disposition", service.Attachment(file.Name))
		if file.Write(c.BodyWriter()) != nil {
			panic(http.ErrAbortHandler) // A part of the file must not pass for the whole.
		}
	}}, nil
}
