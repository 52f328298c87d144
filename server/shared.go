package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spile-hq/spile/server/store"
)

const (
	// markFile tells a folder from others, under whichever path a process has mounted it.
	markFile    = ".spile-folder"
	adoptAdvice = "If the installation's own is lost, stop every process and run this command once with --adopt (see docs/deployment.md)"
)

// join refuses a process whose folders are not those of the others on its database.
// The first process to start sets them.
func (s *Server) join(ctx context.Context) error {
	// The private Postgres has one process, and lies in that one's data folder.
	if s.config.DatabaseURL != "" {
		err := s.store.InTx(ctx, func(tx *store.Store) error {
			marks, err := tx.SharedMarks(ctx)
			if err != nil {
				return err
			}
			if s.config.Adopt {
				clear(marks)
			}
			return errors.Join(
				shareFolder(ctx, tx, marks, "work folder", s.queue.Host().WorkDir, "--data-dir"),
				shareFolder(ctx, tx, marks, "files folder", s.config.FilesRoot, "--files-root"))
		})
		if err != nil {
			return err
		}
	}
	restored, paused, err := s.store.NoticeRestore(ctx)
	if restored {
		s.log.Warn("The job database was restored from a dump; pipelines that could repeat something in SAP are paused", "paused", paused)
	}
	return err
}

// unlock refuses a process that lacks the master key of its database.
func (s *Server) unlock(ctx context.Context) error {
	err := s.store.Unlock(ctx)
	if !errors.Is(err, store.ErrOtherKey) {
		return err
	}
	if !s.config.Adopt {
		return fmt.Errorf("%w; give every process the same keys, in SPILE_MASTER_KEY or SPILE_MASTER_KEY_FILE. %s", err, adoptAdvice)
	}
	rotation, err := s.store.RotateKey(ctx, store.Actor{Name: "spile serve --adopt"}, true)
	if err != nil {
		return err
	}
	s.log.Warn("Adopted a new master key, so hashes change and some secrets must be entered again", "connections", rotation.Unreadable)
	return s.store.Unlock(ctx)
}

func shareFolder(ctx context.Context, tx *store.Store, marks map[string]string, name, folder, flag string) error {
	path := filepath.Join(folder, markFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the mark of the %s: %w", name, err)
	}
	mark := strings.TrimSpace(string(text))
	switch {
	case marks[name] != "" && marks[name] != mark:
		return fmt.Errorf("%s is not the %s of this database's other processes, whose files this one would miss; "+
			"mount the same folder for every process, and name it with %s. %s", folder, name, flag, adoptAdvice)
	case mark == "":
		mark = rand.Text()
		if err := writeMark(path, mark); err != nil {
			return fmt.Errorf("mark the %s: %w", name, err)
		}
	}
	return tx.SetSharedMark(ctx, name, mark)
}

func writeMark(path, mark string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, mark)
	return errors.Join(err, file.Sync(), file.Close())
}
