package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

var uploadFile = rule{"file.upload", auth.Editor}

// senderPatience is how long an upload may go without a byte.
const senderPatience = time.Minute

// UploadBody is a file on its way in.
type UploadBody struct {
	io.Reader
	// Size is what the sender announces, or less than 1.
	Size int64
	// SetDeadline moves the time at which reading fails.
	SetDeadline func(time.Time) error
}

// Upload stores a file in a connection. The audit log gets the attempt first, and then the result.
func (s *Service) Upload(ctx context.Context, request api.UploadRequest, body UploadBody) (api.Uploaded, error) {
	if err := uploadFile.on(ctx, request.Connection); err != nil {
		return api.Uploaded{}, err
	}
	if body.Size > api.MaxUploadBytes {
		return api.Uploaded{}, uploadTooLarge()
	}
	details := &store.UploadDetails{UploadRequest: request}
	err := s.queue.Use(ctx, request.Connection, func(link *connector.Link) error {
		if err := uploadFile.audit(ctx, s.store, request.Connection, store.Details{Upload: details}); err != nil {
			return err
		}
		object, size, err := link.Upload(ctx, connector.Upload{Name: request.Name, Replace: request.Replace, Body: &arriving{UploadBody: body}})
		details.Stored = api.Uploaded{Connection: request.Connection, Object: object.String(), Bytes: size}
		return err
	})
	if errors.Is(err, connector.ErrNameTaken) {
		return api.Uploaded{}, NewProblem(http.StatusConflict, err.Error(), connector.Explain(err, "").Advice)
	} else if err != nil {
		return api.Uploaded{}, err
	}
	// The file is there, whether or not its sender still listens.
	ctx = context.WithoutCancel(ctx)
	return details.Stored, s.store.InTx(ctx, func(tx *store.Store) error {
		if err := uploadFile.audit(ctx, tx, request.Connection, store.Details{Upload: details}); err != nil {
			return err
		}
		return s.queue.RefreshCatalog(ctx, tx, request.Connection)
	})
}

func uploadTooLarge() error {
	return NewProblem(http.StatusRequestEntityTooLarge, fmt.Sprintf("an upload holds at most %d GiB", api.MaxUploadBytes>>30),
		"Copy the file into the connection's folder in another way.")
}

// arriving bounds an upload in size and in silence.
type arriving struct {
	UploadBody
	read int64
}

func (a *arriving) Read(data []byte) (int, error) {
	_ = a.SetDeadline(time.Now().Add(senderPatience)) // Where it cannot be moved, the server's own holds.
	n, err := a.Reader.Read(data)
	switch a.read += int64(n); {
	case a.read > api.MaxUploadBytes:
		return 0, uploadTooLarge()
	case errors.Is(err, io.EOF):
		_ = a.SetDeadline(time.Time{}) // Storing may take a while yet.
	case err != nil:
		return n, NewProblem(http.StatusBadRequest, "the upload broke off, and nothing was stored", "Send it again.")
	}
	return n, err
}
