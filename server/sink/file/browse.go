package file

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// A lake can hold millions of files, and each folder costs a request.
const (
	maxBrowsedFolders = 500
	maxBrowsedFiles   = 20_000
)

// browse yields the files of a store, upper folders first. A folder of parts is one object, and
// what readers skip is left out. Past the limits, a folder stands for what is in it.
func browse(ctx context.Context, store Store, yield func(connector.Entry) error) error {
	found := func(name, class, description string) error {
		return yield(connector.Entry{Object: connector.Object{Kind: "file", Name: name}, Class: class, Description: description, Path: FoldersOf(name)})
	}
	files := 0
	for folders, opened := []string{"."}, 0; opened < len(folders); opened++ {
		folder := folders[opened]
		entries, err := store.List(ctx, folder, "")
		entries = slices.DeleteFunc(entries, isHidden)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case opened > 0 && errors.Is(err, fs.ErrPermission):
			entries, err = nil, found(folder, "Folder", "Spile may not look into this folder.")
		case opened > 0 && len(entries) > 0 && !slices.ContainsFunc(entries, isNoPart):
			entries, err = nil, found(folder, "Folder of parts", "")
		case opened > 0 && files+len(entries) > maxBrowsedFiles:
			entries, err = nil, found(folder, "Folder", notListed)
		}
		if unlessMissing(err) != nil {
			return err
		}
		files += len(entries)
		for _, entry := range entries {
			switch name := path.Join(folder, entry.Name()); {
			case !entry.IsDir():
				f, _ := FindFormat("", name) // A file of another kind has no class.
				err = found(name, f.Title, "")
			case len(folders) < maxBrowsedFolders:
				folders, err = append(folders, name), nil
			default:
				err = found(name, "Folder", notListed)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// FoldersOf returns the way to a file in a catalogue's tree.
func FoldersOf(name string) (folders []connector.Folder) {
	for end := range len(name) {
		if name[end] == '/' {
			folders = append(folders, connector.Folder{Name: name[:end], Description: path.Base(name[:end])})
		}
	}
	return folders
}

const notListed = "There is too much to list. A connection to this folder shows what is in it."

func isHidden(entry fs.DirEntry) bool {
	name := entry.Name()
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.ToValidUTF8(name, "") != name ||
		!entry.IsDir() && !entry.Type().IsRegular()
}

func isNoPart(entry fs.DirEntry) bool {
	if entry.IsDir() {
		return !strings.HasPrefix(entry.Name(), partitionPrefix) || !strings.Contains(entry.Name(), "=")
	}
	return !partName.MatchString(entry.Name())
}
