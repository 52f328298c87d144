// Package file writes rows as files, and publishes each load as a whole with a manifest.
// docs/files.md describes the layout and the guarantee.
package file

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// System is the kind of connection that reaches a folder.
var System = connector.SystemKind{
	Name: "file", Title: "Files", Schemes: []string{"file"}, Example: "file:///exports", Open: openFolder, Tidy: tidy,
}

// Kind is the sink for a [System].
var Kind = kindFor(System.Name, func(system connector.System) Store { return system.(folder).local })

// KindFor returns the file sink of a kind of system whose [Store] cannot exchange two folders.
func KindFor(system string, storeOf func(connector.System) Store) connector.SinkKind {
	kind := kindFor(system, storeOf)
	kind.Options = append(kind.Options, gradualOption)
	kind.Check = func(given connector.Target) error {
		t, err := parseTarget(given)
		if err != nil || t.write != connector.Replace || !t.isFolder() || strings.Contains(t.pattern, "{run}") || given.Options.Bool(gradualOption.Name) {
			return err
		}
		return &connector.Error{
			Origin: connector.InSettings,
			Err:    fmt.Errorf("an object store cannot replace the folder %s in one step, so a reader could find old and new rows together", t),
			Advice: "Write one file (no partition_by or max_file_mb), or put {run} in the name. If all readers follow the manifest, set gradual_replace.",
		}
	}
	return kind
}

var gradualOption = connector.Option{
	Name: "gradual_replace", Label: "Replace a folder file by file", Type: connector.BoolOption, Default: "false", Advanced: true,
	Help: "Only for readers that follow the manifest. Others would find old and new rows together until the old files are deleted.",
}

func kindFor(system string, storeOf func(connector.System) Store) connector.SinkKind {
	return connector.SinkKind{
		System: system, Kind: "file", Title: "Files",
		Writes:  []connector.WriteMode{connector.Replace, connector.Append},
		Options: options(),
		Check: func(target connector.Target) error {
			_, err := parseTarget(target)
			return err
		},
		List: func(ctx context.Context, system connector.System, yield func(connector.Entry) error) error {
			return browse(ctx, storeOf(system), yield)
		},
		New: func(system connector.System) connector.Sink { return sink{storeOf(system)} },
	}
}

type folder struct{ local }

func openFolder(connection connector.Connection) (connector.System, error) {
	address := connection.URL
	if address.Host != "" || address.User != nil || address.Fragment != "" || !path.IsAbs(address.Path) {
		return nil, connector.Invalid("a folder's URL has three slashes and then its path, such as file:///exports; write # as %%23")
	}
	if connection.Host.FilesRoot == "" {
		return folder{local{root: filepath.FromSlash(address.Path)}}, nil
	}
	inside := path.Join(".", strings.TrimLeft(address.Path, "/"))
	if !filepath.IsLocal(inside) {
		return nil, connector.Invalid("the folder must be inside the server's files root, which is file:///")
	}
	return folder{local{root: connection.Host.FilesRoot, folder: inside}}, nil
}

func (folder) Close() error { return nil }

func (f folder) Test(ctx context.Context) []api.Check { return []api.Check{testFolder(ctx, f.local)} }

// testFolder tries what a commit needs of a folder, and leaves no file behind.
func testFolder(ctx context.Context, store Store) api.Check {
	probe := ".spile-test-" + rand.Text()
	err := WriteFile(ctx, store, probe+"/written", nil)
	if err == nil {
		err = errors.Join(store.Move(ctx, probe+"/written", probe+"/moved"), store.Remove(ctx, probe))
	}
	if err != nil {
		return api.Check{
			Name: "Write", Result: api.Failed, Detail: err.Error(),
			Advice: "The user that runs Spile must be allowed to create, rename and delete files in this folder.",
		}
	}
	return api.Check{Name: "Write", Result: api.Passed, Detail: "A file was created, renamed and deleted."}
}
