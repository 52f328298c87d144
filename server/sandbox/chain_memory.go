package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/spile-hq/spile/server/sandbox/openhub"
)

// chainMemory notes the Open Hub requests that chains make. Without it a restart would give out
// their numbers again, and a delta would pass over the new requests.
type chainMemory struct {
	mu sync.Mutex
	// path names the file of notes, if any. Each line is a DSO and a destination.
	path string
}

// transferNoted is [System.transfer] for a request that must outlast a restart.
func (s *System) transferNoted(dso string, to *openhub.Destination) (*openhub.Request, error) {
	s.requests.mu.Lock()
	defer s.requests.mu.Unlock()
	request, err := s.transfer(dso, to)
	if err != nil || s.requests.path == "" {
		return request, err
	}
	file, err := os.OpenFile(s.requests.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintln(file, dso, to.Name)
	return request, errors.Join(err, file.Close())
}

// repeatRequests makes the noted requests again. Those of a third-party destination come back as
// deleted, since its tool's answers are not noted.
func (s *System) repeatRequests(path string) error {
	s.requests.path = path
	notes, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(notes)) {
		dso, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		to := s.openHub.Destination(name)
		if to == nil || s.company.DSO(dso) == nil {
			return fmt.Errorf("%s names no request: %q", path, line)
		}
		request, err := s.transfer(dso, to)
		if err != nil {
			return err
		}
		if to.Type == openhub.ThirdParty {
			request.Delete()
		}
	}
	return nil
}
