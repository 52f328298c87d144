//go:build bench

package contest

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
)

// Replay stands in front of a server. It keeps each reply on disk and answers the same request from
// there the next time, so that the server behind it is not what is measured.
type Replay struct {
	// URL is http://host.
	URL string

	t           *testing.T
	origin, dir string
	mu          sync.Mutex
	byRequest   map[string]*Exchange
	exchanges   []*Exchange
}

// Exchange is a request with its kept reply.
type Exchange struct {
	// Request is the method, the path with its query, and the body.
	Request string
	// Path is the file that holds the reply's body.
	Path string

	bytes  int64
	status int
	header http.Header
}

// StartReplay starts a replay of the server at origin.
func StartReplay(t *testing.T, origin string) *Replay {
	r := &Replay{t: t, origin: origin, dir: t.TempDir(), byRequest: map[string]*Exchange{}}
	server := httptest.NewServer(http.HandlerFunc(r.answer))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Redirect returns a URL with the origin's host replaced by the replay's.
func (r *Replay) Redirect(url string) string {
	return strings.Replace(url, strings.TrimPrefix(r.origin, "http://"), strings.TrimPrefix(r.URL, "http://"), 1)
}

// Exchanges returns what is kept. It grows only when a request is new.
func (r *Replay) Exchanges() []*Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.exchanges
}

func (r *Replay) answer(w http.ResponseWriter, request *http.Request) {
	exchange, err := r.exchange(request)
	var file *os.File
	if err == nil {
		file, err = os.Open(exchange.Path)
	}
	if err != nil {
		r.t.Errorf("replay: %v", err)
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer file.Close()
	maps.Copy(w.Header(), exchange.header)
	w.Header().Set("Content-Length", fmt.Sprint(exchange.bytes))
	w.WriteHeader(exchange.status)
	_, _ = io.Copy(w, file) // A client that leaves reports that itself.
}

func (r *Replay) exchange(request *http.Request) (*Exchange, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	key := request.Method + " " + request.URL.RequestURI() + "\n" + string(body)
	r.mu.Lock()
	known := r.byRequest[key]
	r.mu.Unlock()
	if known != nil {
		return known, nil
	}
	forward, err := http.NewRequestWithContext(request.Context(), request.Method, r.origin+request.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	forward.Header = request.Header.Clone()
	forward.Header.Set("Accept-Encoding", "identity")
	reply, err := http.DefaultClient.Do(forward)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	return r.keep(key, reply)
}

func (r *Replay) keep(key string, reply *http.Response) (*Exchange, error) {
	file, err := os.CreateTemp(r.dir, "reply-")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	exchange := &Exchange{Request: key, Path: file.Name(), status: reply.StatusCode, header: reply.Header}
	if exchange.bytes, err = io.Copy(file, reply.Body); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byRequest[key], r.exchanges = exchange, append(r.exchanges, exchange)
	// Writing it out later would compete with the measured run.
	return exchange, file.Sync()
}
