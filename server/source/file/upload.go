package file

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spile-hq/spile/server/connector"
	filesink "github.com/spile-hq/spile/server/sink/file"
)

const (
	uploadsFolder = "uploads"
	stagingPrefix = ".upload-"
	maxNameBytes  = 180
	// abandoned is the age at which a staged upload can only be one that a crash left.
	abandoned = 24 * time.Hour
)

// publishing keeps two uploads in this process from both finding a name free.
var publishing sync.Mutex

// receive stores an upload under a hidden name, and gives it its own once it is whole.
func receive(ctx context.Context, store filesink.Store, upload connector.Upload) (name string, size int64, err error) {
	if err := checkUploadName(upload.Name); err != nil {
		return "", 0, err
	}
	name = path.Join(uploadsFolder, upload.Name)
	if _, err := mayTake(ctx, store, name, upload.Replace); err != nil {
		return "", 0, err
	}
	sweep(ctx, store)
	staged := path.Join(uploadsFolder, stagingPrefix+rand.Text())
	defer func() { _ = store.Remove(context.WithoutCancel(ctx), staged) }() // A later sweep tries again.
	file, err := store.Create(ctx, staged)
	if err != nil {
		return "", 0, connector.BlameSource(err)
	}
	digest := sha256.New()
	size, err = io.Copy(io.MultiWriter(file, digest), upload.Body)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", 0, connector.BlameSource(err)
	} else if size == 0 {
		return "", 0, connector.Invalid("%s is empty", upload.Name)
	}

	publishing.Lock()
	defer publishing.Unlock()
	old, err := mayTake(ctx, store, name, upload.Replace)
	if err != nil {
		return "", 0, err
	}
	// The record names both contents, so that it holds wherever a crash falls.
	if err := filesink.WriteFile(ctx, store, recordName(name), fmt.Appendf(nil, "%x %s\n", digest.Sum(nil), old)); err != nil {
		return "", 0, connector.BlameSource(err)
	}
	return name, size, connector.BlameSource(store.Move(ctx, staged, name))
}

func checkUploadName(name string) error {
	switch {
	case name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) ||
		strings.ContainsAny(name, `/\`) || strings.TrimSpace(name) != name:
		return connector.Invalid("a file's name has up to %d bytes, and no folder, control character or outer blank", maxNameBytes)
	case name[0] == '.' || name[0] == '_':
		return connector.Invalid("a name that starts with a dot or an underscore would be hidden; rename %s", name)
	}
	_, err := findFormat("", name)
	return err
}

// recordName is that of the file that holds the digest of what was uploaded under a name.
func recordName(name string) string { return path.Join(path.Dir(name), "_"+path.Base(name)+".upload") }

// mayTake allows a name that is free, or that holds an earlier upload to replace, whose digest it returns.
func mayTake(ctx context.Context, store filesink.Store, name string, replace bool) (string, error) {
	info, err := store.Stat(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", connector.BlameSource(err)
	}
	taken := func(by, advice string) error {
		return &connector.Error{Origin: connector.InSettings, Err: fmt.Errorf("%w: %s %s", connector.ErrNameTaken, name, by), Advice: advice}
	}
	foreign := taken("was written by a pipeline or another program", "Give the file another name.")
	if !info.Mode().IsRegular() {
		return "", foreign
	}
	var record strings.Builder
	digest := sha256.New()
	if err = copyFile(ctx, store, &record, recordName(name), 4*sha256.Size+2); err == nil {
		err = copyFile(ctx, store, digest, name, info.Size())
	}
	old := hex.EncodeToString(digest.Sum(nil))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", connector.BlameSource(err)
	case err != nil || !strings.Contains(record.String(), old):
		return "", foreign
	case !replace:
		return "", taken("was uploaded before", "Choose to replace it, or give the file another name.")
	}
	return old, nil
}

func copyFile(ctx context.Context, store filesink.Store, to io.Writer, name string, most int64) error {
	file, err := store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, io.NewSectionReader(file, 0, min(most, file.Size())))
	return err
}

// sweep removes what crashes left, where the store tells a file's age. A failure only leaves it for the next upload.
func sweep(ctx context.Context, store filesink.Store) {
	entries, _ := store.List(ctx, uploadsFolder, stagingPrefix)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.ModTime().IsZero() && time.Since(info.ModTime()) > abandoned {
			_ = store.Remove(ctx, path.Join(uploadsFolder, entry.Name()))
		}
	}
}
