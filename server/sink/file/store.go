package file

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// Store is the storage that files are kept in. Names are paths with slashes below its root, folders
// come into being as needed, and a missing name gives an error that is [fs.ErrNotExist].
type Store interface {
	// Create starts a file, which is durable once it is closed. If ctx ends first, it may be dropped.
	Create(ctx context.Context, name string) (io.WriteCloser, error)
	Open(ctx context.Context, name string) (Reader, error)
	// Stat does not follow a link.
	Stat(ctx context.Context, name string) (fs.FileInfo, error)
	// List returns the entries of a folder whose names start with prefix.
	List(ctx context.Context, folder, prefix string) ([]fs.DirEntry, error)
	// Move puts a whole file durably in the place of any at to. After a crash it may have both names.
	// A caller that was held up must change nothing once another has moved or removed from.
	Move(ctx context.Context, from, to string) error
	// Remove deletes a file, or a folder with all in it. A missing name is no error.
	Remove(ctx context.Context, name string) error

	// Claim makes an open claim. Removing its name ends it for good.
	Claim(ctx context.Context, name string) error
	// Confirm and Revoke decide an open claim, and do nothing to any other: of all calls, one has an effect.
	Confirm(ctx context.Context, name string) error
	Revoke(ctx context.Context, name string) error
	ClaimState(ctx context.Context, name string) (ClaimState, error)
}

// ClaimState says whether the holder of a claim may commit.
type ClaimState int

// The states of a claim.
const (
	// ClaimGone means revoked, removed or never made.
	ClaimGone ClaimState = iota
	ClaimOpen
	ClaimConfirmed
)

// swapper is a Store that has real folders. Its Move takes folders too, and succeeds for only one caller.
type swapper interface {
	// Swap is Move for a folder that takes the place of another. That one may be left at or beside from.
	Swap(ctx context.Context, from, to string) error
}

// Reader is an open file, which stays the same while it is open.
type Reader interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

func whole(r Reader) *io.SectionReader { return io.NewSectionReader(r, 0, r.Size()) }

// WriteFile stores a small file.
func WriteFile(ctx context.Context, store Store, name string, data []byte) error {
	w, err := store.Create(ctx, name)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return errors.Join(err, w.Close())
}

func exists(ctx context.Context, store Store, name string) (bool, error) {
	_, err := store.Stat(ctx, name)
	return err == nil, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
