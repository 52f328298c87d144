package file

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
)

func (l *load) Commit(ctx context.Context, checkpoint connector.Checkpoint) error {
	if !l.staged {
		return errors.New("a load must be staged before it is committed")
	}
	m := &Manifest{
		Version: ManifestVersion, Commit: l.commit, Sequence: l.sequence, Predecessor: l.latest.commit(),
		Time: time.Now().UTC().Truncate(time.Second), Write: l.target.write, Format: l.target.format.Name,
		Partitions: l.router.partitioner.keys(), Path: l.path, Files: l.files(), Checkpoint: checkpoint,
	}
	if m.Write == connector.Append {
		m.Follows = l.latest.lastWithFiles()
	}
	if err := l.decide(ctx, m); err != nil {
		return l.explain(ctx, err)
	}
	killpoint.Reach("file.decided")
	// The commit is decided, so a cancel must not leave it half published.
	ctx = context.WithoutCancel(ctx)
	if err := l.staging.finish(ctx); err != nil {
		return err
	}
	if err := l.checkLatest(ctx, m.Commit); err != nil {
		return err
	}
	l.latest = m
	return nil
}

// decide takes the commit to the point from which any worker will finish it.
func (l *load) decide(ctx context.Context, m *Manifest) error {
	if _, err := l.checkPlace(ctx); err != nil {
		return err
	}
	if err := l.checkLatest(ctx, m.Predecessor); err != nil {
		return err
	}
	if err := l.stageManifest(ctx, m); err != nil {
		return err
	}
	killpoint.Reach("file.staged")
	entry, err := json.Marshal(journalEntry{Staging: l.staging.name, Manifest: m})
	if err != nil {
		return err
	}
	l.recording = true
	if err := l.journal.Record(ctx, entry); err != nil {
		return fmt.Errorf("recording the commit: %w", err)
	}
	killpoint.Reach("file.recorded")
	return l.staging.confirm(context.WithoutCancel(ctx))
}

func (l *load) stageManifest(ctx context.Context, m *Manifest) error {
	text, err := m.encode()
	if err != nil {
		return err
	}
	if l.keepsHistory() {
		if err := WriteFile(ctx, l.store, l.staging.at(stagedHistory), text); err != nil {
			return err
		}
	}
	return WriteFile(ctx, l.store, l.staging.at(stagedManifest), text)
}

func (l *load) checkLatest(ctx context.Context, commit string) error {
	name := l.target.at(l.target.manifestName())
	latest, err := readManifest(ctx, l.store, name)
	if err == nil && latest.commit() != commit {
		return fmt.Errorf("the manifest %s was changed by someone else during this run", name)
	}
	return err
}

func (l *load) Verify(ctx context.Context) error {
	for _, p := range l.parts {
		if err := p.checkBytes(ctx, l.store, l.target.at(p.Path)); err != nil {
			return err
		}
	}
	return l.checkLatest(ctx, l.commit)
}
