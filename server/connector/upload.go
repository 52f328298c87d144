package connector

import (
	"context"
	"errors"
	"io"
)

// Upload is a file that a person hands in, to become an object.
type Upload struct {
	// Name has no folder.
	Name string
	// Replace lets it take the place of an earlier upload, and of nothing else.
	Replace bool
	Body    io.Reader
}

// ErrNameTaken is in the chain of the error for an upload that would overwrite something.
var ErrNameTaken = errors.New("the name is taken")

// Upload stores a file whole or not at all, and returns its object and its size.
func (l *Link) Upload(ctx context.Context, upload Upload) (Object, int64, error) {
	for _, source := range l.Sources {
		if source.Upload != nil {
			return source.Upload(ctx, l.System, upload)
		}
	}
	return Object{}, 0, Invalid("%s connections take no uploads", l.Kind.Title)
}
