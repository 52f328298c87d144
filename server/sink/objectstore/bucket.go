// Package objectstore keeps the file sink's files in a store of objects, which has no folders and
// cannot rename. docs/object-stores.md describes the guarantee.
package objectstore

import (
	"context"
	"io"
	"io/fs"
	"path"
	"time"
)

// Bucket is the requests of one kind of store. A reader must see every write that has ended.
type Bucket interface {
	Head(ctx context.Context, key string) (Object, error)
	// List calls yield, until that returns false, for the objects whose keys start with prefix.
	// Unless deep, all that have a further slash are given as their folder.
	List(ctx context.Context, prefix string, deep bool, yield func(Object) bool) error
	// Read returns a range of this version of an object.
	Read(ctx context.Context, object Object, offset, length int64) (io.ReadCloser, error)
	// Put with onlyNew fails its condition if the key is taken.
	Put(ctx context.Context, key string, body *io.SectionReader, onlyNew bool) error
	// Copy fails if from is gone. Its condition is that of [Upload.Complete].
	Copy(ctx context.Context, from, over Object) error
	Delete(ctx context.Context, key string) error
	StartUpload(ctx context.Context, key string) (Upload, error)
	// DropUploads ends the unfinished uploads to a key that would outlast its next write or deletion.
	DropUploads(ctx context.Context, key string) error

	// Reply returns what the store answered, if an error of these methods is an answer.
	Reply(err error) (Reply, bool)
	// Right names what the credentials need for an action.
	Right(Action) string
}

// Upload is an object that is sent in parts, numbered from 1. Several parts may be sent at once.
type Upload interface {
	PutPart(ctx context.Context, number int, body *io.SectionReader) error
	CopyPart(ctx context.Context, number int, from Object, offset, length int64) error
	// Complete makes the object appear as a whole. If over is not nil, its condition is that the key
	// still has that version, or is still free if there is no version.
	Complete(ctx context.Context, over *Object) error
	Abort(ctx context.Context) error
}

// Object is one version of what a key holds, or a folder. A folder's key may end in a slash.
type Object struct {
	Key     string
	Bytes   int64
	Version string
	Folder  bool
}

// info shows an object as a file.
type info struct{ Object }

func (i info) Name() string     { return path.Base(i.Key) }
func (i info) Size() int64      { return i.Bytes }
func (i info) IsDir() bool      { return i.Folder }
func (info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any         { return i.Version }

func (i info) Mode() fs.FileMode {
	if i.Folder {
		return fs.ModeDir
	}
	return 0
}
