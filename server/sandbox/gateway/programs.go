package gateway

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/message"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// CommunicationFailure is the key of the [rfc.Network] error of a call that reached no program, or
// whose program left without an answer.
const CommunicationFailure = "COMMUNICATION_FAILURE"

// Programs holds the programs that are registered at a gateway. The zero value has none, and it is
// safe for concurrent use.
type Programs struct {
	mu            sync.Mutex
	byID          map[string]*program
	refused       map[string]bool
	conversations atomic.Uint64
}

// program is all the registrations of one id. Whichever is free takes the next call.
type program struct {
	sessions map[*session]bool
	calls    chan *programCall
	// gone is closed when the last registration has ended.
	gone chan struct{}
}

type programCall struct {
	*message.Call
	ctx    context.Context
	output abap.Struct
	done   chan error
}

// Call is ABAP's CALL FUNCTION with a destination that names a program id. It waits while all
// registrations of the id are busy, and fails with [CommunicationFailure] if there is none.
// Any other failure is the program's own.
func (p *Programs) Call(ctx context.Context, id string, function *rfc.Function, input abap.Struct) (abap.Struct, error) {
	input, err := function.CheckInput(input)
	if err != nil {
		return nil, err
	}
	encoded, err := message.NewCall(&rfc.Request{Function: function, Input: input})
	if err != nil {
		return nil, &rfc.Error{Failure: rfc.Invalid, Function: function.Name, Err: err}
	}
	encoded.ToProgram = true
	failure := &rfc.Error{Failure: rfc.Network, Function: function.Name, Key: CommunicationFailure}
	p.mu.Lock()
	called := p.byID[id]
	p.mu.Unlock()
	if called != nil {
		call := &programCall{Call: encoded, ctx: ctx, done: make(chan error, 1)}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-called.gone:
		case called.calls <- call:
			if failure.Err = <-call.done; failure.Err == nil || isAnswer(failure.Err) {
				return call.output, failure.Err
			}
			failure.Text = fmt.Sprintf("program %s gave no answer", id)
			return nil, failure
		}
	}
	failure.Text = fmt.Sprintf("program %s not registered", id)
	return nil, failure
}

func isAnswer(err error) bool {
	return rfc.Is(err, rfc.Aborted) || rfc.Is(err, rfc.Dump) || rfc.Is(err, rfc.Exception)
}

// Registered counts the registrations of a program id.
func (p *Programs) Registered(id string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if registered := p.byID[id]; registered != nil {
		return len(registered.sessions)
	}
	return 0
}

// Drop ends every registration, as a restart of the gateway does.
func (p *Programs) Drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, dropped := range p.byID {
		for s := range dropped.sessions {
			_ = s.conn.Close()
		}
	}
	clear(p.byID)
}

// SetRefused decides whether the access list refuses new registrations of a program id.
func (p *Programs) SetRefused(id string, refused bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refused == nil {
		p.refused = map[string]bool{}
	}
	p.refused[id] = refused
}

// join returns nil if the id is refused.
func (p *Programs) join(id string, s *session) *program {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refused[id] {
		return nil
	}
	if p.byID == nil {
		p.byID = map[string]*program{}
	}
	if p.byID[id] == nil {
		p.byID[id] = &program{sessions: map[*session]bool{}, calls: make(chan *programCall), gone: make(chan struct{})}
	}
	p.byID[id].sessions[s] = true
	return p.byID[id]
}

func (p *Programs) leave(id string, joined *program, s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(joined.sessions, s); len(joined.sessions) > 0 {
		return
	}
	close(joined.gone)
	if p.byID[id] == joined {
		delete(p.byID, id)
	}
}
