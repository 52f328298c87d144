package gateway

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/sap/native/chain"
	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/native/record"
)

// registration is a session whose partner is a registered program.
type registration struct {
	*session
	// frames is closed when the connection ends, for the reason in lost.
	frames chan []byte
	lost   error
}

// register serves a program from its hello until it leaves.
func (s *session) register(ctx context.Context, hello []byte) error {
	if record.NamesConversation(hello) {
		return errOver
	}
	if err := s.welcome(hello); err != nil {
		return err
	}
	frame, err := s.conn.ReadFrame()
	if err != nil {
		return err
	}
	id, err := record.ProgramID(frame)
	if err != nil {
		return err
	}
	r := &registration{session: s, frames: make(chan []byte)}
	ctx, stop := context.WithCancel(ctx)
	var reader sync.WaitGroup
	reader.Go(func() { r.readFrames(ctx) })
	defer func() {
		stop()
		_ = s.conn.SetReadDeadline(time.Unix(1, 0))
		reader.Wait()
	}()
	if _, err := r.expect(ctx, record.Wait); err != nil {
		return err
	}
	_ = s.conn.SetDeadline(time.Time{})
	joined := s.options.Programs.join(id, s)
	if joined == nil {
		return ni.Malformed("registration of tp %s not allowed", id)
	}
	defer s.options.Programs.leave(id, joined, s)
	return r.serve(joined.calls)
}

func (r *registration) readFrames(ctx context.Context) {
	defer close(r.frames)
	for {
		frame, err := r.conn.ReadFrame()
		if r.lost = err; err != nil {
			return
		}
		select {
		case r.frames <- bytes.Clone(frame):
		case <-ctx.Done():
			r.lost = errOver
			return
		}
	}
}

func (r *registration) serve(calls <-chan *programCall) (err error) {
	for err == nil {
		select {
		case frame, open := <-r.frames:
			_, err = r.check(frame, open, record.Unregister)
		case <-time.After(r.options.KeepAlive):
			// Its conversation id means nothing, and a program must not take it.
			err = r.conn.WriteFrame(record.Conversation{ID: [8]byte([]byte("99999999"))}.Ping())
		case call := <-calls:
			err = r.hand(call)
		}
	}
	return err
}

// hand passes a call on, and returns once the program waits for the next. A caller that gives up
// takes the registration with it.
func (r *registration) hand(call *programCall) error {
	r.conversation.ID = [8]byte(fmt.Appendf(nil, "%08d", r.options.Programs.conversations.Add(1)%1e8))
	var sending sync.WaitGroup
	sending.Go(func() {
		for _, frame := range r.conversation.Call(call.Message) {
			if r.conn.WriteFrame(frame) != nil {
				return // The reader meets the same fault.
			}
		}
	})
	defer sending.Wait()
	var err error
	call.output, err = call.ReadReply(chain.NewReader(func() ([]byte, error) { return r.expect(call.ctx, record.Send) }))
	if call.done <- err; err != nil && !isAnswer(err) {
		_ = r.conn.SetWriteDeadline(time.Now().Add(time.Second))
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	for _, function := range []record.Function{record.Deallocate, record.Release, record.Wait} {
		if _, err := r.expect(ctx, function); err != nil {
			return err
		}
	}
	return nil
}

// expect returns the body of the next record, which must have the given function.
func (r *registration) expect(ctx context.Context, function record.Function) ([]byte, error) {
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case frame, open := <-r.frames:
		return r.check(frame, open, function)
	}
}

func (r *registration) check(frame []byte, open bool, function record.Function) ([]byte, error) {
	if !open {
		return nil, r.lost
	}
	header, body, err := record.Split(frame)
	switch {
	case err != nil:
		return nil, err
	case header.Function() == record.Unregister:
		return nil, errOver
	case header.Function() != function:
		return nil, outOfTurn(header)
	case function != record.Wait && header.Conversation().ID != r.conversation.ID:
		return nil, ni.Malformed("conversation %q is not this call's", header.Conversation().ID)
	case function == record.Send && (header.PieceLength() != len(body) || len(body) > record.MaxBody):
		return nil, ni.Malformed("a piece of %d bytes declares %d, and may have %d", len(body), header.PieceLength(), record.MaxBody)
	}
	return body, nil
}
