package file

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"time"

	"github.com/spile-hq/spile/server/connector"
)

// stagingName captures the owner.
var stagingName = regexp.MustCompile(`^\..*\.staging-([0-9a-f]{12})-[0-9]+-[0-9a-f]{8}$`)

// tidy finds the staging folders that no run will come back to, because their pipeline was deleted,
// writes elsewhere now or has not run again. One whose commit was decided stays, for a run to finish.
func tidy(ctx context.Context, host connector.Host, resting []connector.RestingPipeline, before time.Time) (removed int64, err error) {
	if host.FilesRoot == "" {
		return 0, nil
	}
	recorded := map[string]string{}
	for _, pipeline := range resting {
		var entry journalEntry
		// An entry left by another kind of destination names no staging folder.
		_ = json.Unmarshal(pipeline.Journal, &entry)
		recorded[ownerOf(pipeline.ID)] = entry.Staging
	}
	var failures error
	err = fs.WalkDir(os.DirFS(host.FilesRoot), ".", func(name string, entry fs.DirEntry, unreadable error) error {
		// A folder that cannot be read is someone else's, or has just gone.
		if unreadable != nil || !entry.IsDir() {
			return ctx.Err()
		}
		match := stagingName.FindStringSubmatch(entry.Name())
		if match == nil {
			return ctx.Err()
		}
		decided, rests := recorded[match[1]]
		if info, err := entry.Info(); err == nil && rests && decided != entry.Name() && info.ModTime().Before(before) {
			abandoned := staging{store: local{root: host.FilesRoot}, target: target{home: path.Dir(name)}, name: entry.Name()}
			gone, err := abandoned.removeUndecided(ctx)
			if failures = errors.Join(failures, err); gone {
				removed++
			}
		}
		return fs.SkipDir
	})
	return removed, errors.Join(err, failures)
}

func (s staging) removeUndecided(ctx context.Context) (bool, error) {
	if err := s.store.Revoke(ctx, s.at(claimMark)); err != nil {
		return false, err
	}
	if state, err := s.state(ctx); err != nil || state == ClaimConfirmed {
		return false, err
	}
	err := s.remove(ctx)
	return err == nil, err
}
