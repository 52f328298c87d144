package sandbox

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/odq"
)

// stepSize is the bytes of one step in its file: the time, in nanoseconds since 1970.
const stepSize = 8

// KeepChanging steps the churn at an interval until ctx ends. With 0 it returns at once.
func (s *System) KeepChanging(ctx context.Context, interval time.Duration) error {
	if interval == 0 {
		return nil
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			if err := s.step(); err != nil {
				return fmt.Errorf("change the sandbox's data: %w", err)
			}
		}
	}
}

// step notes a step before making it, so that no reader sees a change that a restart would lose.
func (s *System) step() error {
	now := s.Now()
	if s.steps != "" {
		file, err := os.OpenFile(s.steps, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		if err := errors.Join(binary.Write(file, binary.BigEndian, now.UnixNano()), file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return s.churn.StepAt(now)
}

// Remember makes a new system go on where the last one with this folder and the same options
// stopped. It repeats the steps that [System.KeepChanging] made there and restores the ODP
// subscriptions, so that tokens and watermarks stay true. Call it before serving.
func (s *System) Remember(folder string) error {
	if err := s.remember(folder); err != nil {
		return fmt.Errorf("restore the sandbox: %w (remove %s to start it afresh)", err, folder)
	}
	return nil
}

func (s *System) remember(folder string) error {
	s.steps = filepath.Join(folder, "steps")
	steps, err := os.ReadFile(s.steps)
	fresh := errors.Is(err, fs.ErrNotExist)
	if fresh {
		err = errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(s.steps, nil, 0o600))
	}
	// A step that was noted only in part was never made.
	steps = steps[:len(steps)-len(steps)%stepSize]
	if err = errors.Join(err, os.Truncate(s.steps, int64(len(steps)))); err != nil {
		return err
	}
	for _, odp := range s.odata.ODPs() {
		if err := keepSubscriptions(odp, filepath.Join(folder, odp.Name()+".json"), fresh); err != nil {
			return err
		}
	}
	if err := s.repeatRequests(filepath.Join(folder, "requests")); err != nil {
		return err
	}
	if len(steps) == 0 {
		return nil
	}
	if err := s.replay(steps); err != nil {
		return err
	}
	// Rows that were held back must not come later than the first reader, however long the pause was.
	return s.step()
}

// replay runs with the clock of each step, from which request numbers are made.
func (s *System) replay(steps []byte) error {
	source, ahead := s.time.source, s.time.ahead
	defer func() { s.time.source, s.time.ahead = source, ahead }()
	for step := range slices.Chunk(steps, stepSize) {
		s.SetClock(time.Unix(0, int64(binary.BigEndian.Uint64(step))))
		if err := s.churn.Step(); err != nil {
			return err
		}
	}
	return nil
}

func keepSubscriptions(odp *hub.ODP, path string, fresh bool) error {
	if fresh {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	var restored map[string]*odq.Subscription
	stored, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(stored, &restored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	odp.Keep(restored, func(subscriptions map[string]*odq.Subscription) {
		encoded, err := json.Marshal(subscriptions)
		if err = errors.Join(err, os.WriteFile(path+".new", encoded, 0o600)); err == nil {
			err = os.Rename(path+".new", path)
		}
		if err != nil {
			slog.Warn("the sandbox will not know this delta token after a restart", "error", err)
		}
	})
	return nil
}
