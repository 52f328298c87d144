// Package gateway is the sandbox's native RFC port. It answers as a real gateway and application
// server do, quirks included, and refuses what they refuse.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// DefaultKeepAlive is how often a real gateway checks an idle connection.
const DefaultKeepAlive = 5 * time.Minute

// Options choose among the things that a real system may do. The zero value is the usual one.
type Options struct {
	// NoCompression sends large tables as plain rows, for clients that cannot decompress.
	NoCompression bool
	// NoTableIDs is for clients that do not number tables. Those they send then come back in full
	// and by name, in place of edits.
	NoTableIDs bool
	// CutSeed, unless zero, cuts replies into frames of random sizes, with keep-alives between them.
	CutSeed uint64
	// KeepAlive is the time between keep-alives to an idle caller. One that has not answered
	// by the next is dropped. The default is [DefaultKeepAlive].
	KeepAlive time.Duration
	// Programs takes the programs that register. Without it nothing can call them.
	Programs *Programs
	// Log learns why a connection was refused.
	Log *slog.Logger
}

// Serve answers native RFC on a listener until ctx ends. It then closes the listener and its
// connections, and waits for the running calls.
func Serve(ctx context.Context, listener net.Listener, backend rfc.Backend, options Options) error {
	options.KeepAlive = cmp.Or(options.KeepAlive, DefaultKeepAlive)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	options.Programs = cmp.Or(options.Programs, new(Programs))
	var sessions sync.WaitGroup
	defer sessions.Wait()
	life, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(life, func() { _ = listener.Close() })
	for number := uint64(1); ; number++ {
		socket, err := listener.Accept()
		if err != nil {
			return unlessEnded(ctx, err)
		}
		sessions.Go(func() {
			defer socket.Close()
			defer context.AfterFunc(life, func() { _ = socket.Close() })()
			if err := newSession(socket, number, backend, options).run(life); errors.Is(err, ni.ErrProtocol) {
				options.Log.Warn("the gateway refused a caller", "error", err)
			}
		})
	}
}

func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}
