package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
)

// certificate follows its files, so that a renewal needs no restart.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	tried   string // the state of the files when they were last read
}

func (c *certificate) load() error {
	state := ""
	for _, file := range []string{c.certFile, c.keyFile} {
		if info, err := os.Stat(file); err == nil {
			state += fmt.Sprint(info.ModTime(), info.Size(), info.Mode())
		}
	}
	if c.current != nil && state == c.tried {
		return nil
	}
	c.tried = state
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}
	c.current = &pair
	return nil
}

// get keeps the last good pair, as while only one of the two files has been replaced.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.load(); err != nil {
		c.log.Warn("The TLS files have changed and cannot be used; the last good certificate stays", "error", err)
	}
	return c.current, nil
}
