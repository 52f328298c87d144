package file

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// What a staging folder holds besides the staged files.
//
// A worker commits by confirming its claim, and another worker shuts it out by revoking the claim,
// so only one of the two can happen. Everything after that is a move out of the folder: anyone may
// finish the commit, and a worker that wakes up late finds nothing left to move.
const (
	claimMark = "claim"
	// No staged name has a data file's ending, for the sake of readers that search hidden folders too.
	stagedManifest = "manifest.staged"
)

// staging is the hidden folder in which one load is prepared.
type staging struct {
	store  Store
	target target
	// name is the target's prefix, then the owner, the epoch and a random part.
	name  string
	owner string
	epoch int64
}

func newStaging(store Store, t target, writer connector.Writer) staging {
	s := staging{store: store, target: t, owner: ownerOf(writer.PipelineID), epoch: writer.Epoch}
	s.name = fmt.Sprintf("%s%s-%d-%s", t.stagingPrefix(), s.owner, s.epoch, randomHex())
	return s
}

func ownerOf(pipelineID string) string {
	sum := sha256.Sum256([]byte(pipelineID))
	return hex.EncodeToString(sum[:6])
}

func randomHex() string {
	var data [4]byte
	_, _ = rand.Read(data[:]) // It never fails.
	return hex.EncodeToString(data[:])
}

// others returns the other staging folders of the same target.
func (s staging) others(ctx context.Context) ([]staging, error) {
	entries, err := s.store.List(ctx, s.target.home, s.target.stagingPrefix())
	var found []staging
	for _, entry := range entries {
		parts := strings.Split(strings.TrimPrefix(entry.Name(), s.target.stagingPrefix()), "-")
		if len(parts) != 3 || entry.Name() == s.name {
			continue
		}
		if epoch, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
			found = append(found, staging{store: s.store, target: s.target, name: entry.Name(), owner: parts[0], epoch: epoch})
		}
	}
	return found, err
}

func (s staging) at(name string) string { return path.Join(s.target.home, s.name, name) }

// stagedName returns the name under which a manifest's i-th file is staged.
func stagedName(i int) string { return fmt.Sprintf("%05d.staged", i) }

func (s staging) has(ctx context.Context, name string) (bool, error) {
	return exists(ctx, s.store, s.at(name))
}

func (s staging) state(ctx context.Context) (ClaimState, error) {
	return s.store.ClaimState(ctx, s.at(claimMark))
}

func (s staging) confirm(ctx context.Context) error {
	if err := s.store.Confirm(ctx, s.at(claimMark)); err != nil {
		return err
	}
	state, err := s.state(ctx)
	if err == nil && state != ClaimConfirmed {
		return errors.New("the claim on the staging folder is gone")
	}
	return err
}

// remove takes the claim first, so that nobody can confirm it when files are gone already.
func (s staging) remove(ctx context.Context) error {
	if err := s.store.Remove(ctx, s.at(claimMark)); err != nil {
		return err
	}
	return s.store.Remove(ctx, s.at(""))
}
