package file

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// local is a folder on disk. Every name is resolved inside root, so that no link leads out of it.
type local struct {
	root   string
	folder string // below root
}

// in runs do with the root and the path of a name inside it.
func (l local) in(name string, do func(root *os.Root, name string) error) error {
	root, err := os.OpenRoot(l.root)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root, l.path(name))
}

func (l local) path(name string) string { return path.Join(".", l.folder, name) }

func (l local) Create(_ context.Context, name string) (file io.WriteCloser, err error) {
	if err := os.MkdirAll(l.root, 0o777); err != nil {
		return nil, err
	}
	err = l.in(name, func(root *os.Root, name string) error {
		if err := makeFolder(root, path.Dir(name)); err != nil {
			return err
		}
		created, err := root.Create(name)
		if err != nil {
			return err
		}
		if err := syncFolder(root, path.Dir(name)); err != nil {
			return errors.Join(err, created.Close())
		}
		file = &durableFile{file: created}
		return nil
	})
	return file, err
}

type sizedFile struct {
	*os.File
	size int64
}

func (f sizedFile) Size() int64 { return f.size }

func (l local) Open(_ context.Context, name string) (reader Reader, err error) {
	err = l.in(name, func(root *os.Root, name string) error {
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		info, err := file.Stat()
		if err != nil {
			return errors.Join(err, file.Close())
		}
		reader = sizedFile{file, info.Size()}
		return nil
	})
	return reader, err
}

func (l local) Stat(_ context.Context, name string) (info fs.FileInfo, err error) {
	err = l.in(name, func(root *os.Root, name string) error {
		info, err = root.Lstat(name)
		return err
	})
	return info, err
}

func (l local) List(_ context.Context, folder, prefix string) (entries []fs.DirEntry, err error) {
	err = l.in(folder, func(root *os.Root, folder string) error {
		entries, err = fs.ReadDir(root.FS(), folder)
		return err
	})
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), prefix) }), err
}

func (l local) Move(_ context.Context, from, to string) error {
	return l.rename(from, to, (*os.Root).Rename)
}

func (l local) Swap(_ context.Context, from, to string) error {
	return l.rename(from, to, func(root *os.Root, from, to string) error {
		if _, err := root.Lstat(to); errors.Is(err, fs.ErrNotExist) {
			return root.Rename(from, to)
		}
		if err := exchange(root, from, to); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		// Some file systems, such as NFS, have no exchange. There the folder is absent for a moment.
		if err := root.Rename(to, from+".old"); err != nil {
			return err
		}
		return root.Rename(from, to)
	})
}

func (l local) rename(from, to string, rename func(root *os.Root, from, to string) error) error {
	return l.in(from, func(root *os.Root, from string) error {
		to := l.path(to)
		source, err := root.Lstat(from)
		if err != nil {
			return err
		}
		// New data must not be open to more people than what it replaces.
		if old, err := root.Lstat(to); err == nil && old.Mode().Type() == source.Mode().Type() && old.Mode() != source.Mode() {
			if err := root.Chmod(from, old.Mode()); err != nil {
				return err
			}
		}
		if err := makeFolder(root, path.Dir(to)); err != nil {
			return err
		}
		if err := rename(root, from, to); err != nil {
			return err
		}
		return syncFolder(root, path.Dir(to))
	})
}

func (l local) Remove(_ context.Context, name string) error {
	return unlessMissing(l.in(name, (*os.Root).RemoveAll))
}

// A claim is a file, which is confirmed by renaming it and revoked by deleting it.
func confirmedName(claim string) string { return path.Join(path.Dir(claim), "committed") }

func (l local) Claim(ctx context.Context, name string) error { return WriteFile(ctx, l, name, nil) }

func (l local) Confirm(ctx context.Context, name string) error {
	return unlessMissing(l.Move(ctx, name, confirmedName(name)))
}

func (l local) Revoke(ctx context.Context, name string) error { return l.Remove(ctx, name) }

func (l local) ClaimState(ctx context.Context, name string) (ClaimState, error) {
	if open, err := exists(ctx, l, name); open || err != nil {
		return ClaimOpen, err
	}
	if confirmed, err := exists(ctx, l, confirmedName(name)); confirmed || err != nil {
		return ClaimConfirmed, err
	}
	return ClaimGone, nil
}

// makeFolder is MkdirAll that lasts through a power cut.
func makeFolder(root *os.Root, folder string) error {
	if _, err := root.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(root, path.Dir(folder)); err != nil {
		return err
	}
	if err := root.Mkdir(folder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(root, path.Dir(folder))
}

func syncFolder(root *os.Root, folder string) error {
	dir, err := root.Open(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Some network file systems cannot sync a folder, and say so in one of these ways.
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// durableFile syncs as it grows, so that the disk works while rows are still coming.
type durableFile struct {
	file     *os.File
	unsynced int
	syncing  chan error
}

const syncEvery = 32 << 20

func (f *durableFile) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	if f.unsynced += n; err != nil || f.unsynced < syncEvery {
		return n, err
	}
	if err := f.awaitSync(); err != nil {
		return n, err
	}
	done := make(chan error, 1)
	f.unsynced, f.syncing = 0, done
	go func() { done <- f.file.Sync() }()
	return n, nil
}

func (f *durableFile) awaitSync() error {
	if f.syncing == nil {
		return nil
	}
	err := <-f.syncing
	f.syncing = nil
	return err
}

func (f *durableFile) Close() error { return errors.Join(f.awaitSync(), f.file.Sync(), f.file.Close()) }
