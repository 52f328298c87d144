package gateway

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/native/record"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	openTimeout = 30 * time.Second
	maxRequest  = 64 << 20
)

var (
	errCancelled = errors.New("the caller cancelled")
	errOver      = errors.New("the conversation is over")
)

// session is one caller's conversation, and so one unit of work.
type session struct {
	backend      rfc.Backend
	options      Options
	conn         *ni.Conn
	conversation record.Conversation
	cuts         *rand.Rand // nil for frames of full size
	// pinged is set while a keep-alive is unanswered.
	pinged atomic.Bool

	service     rfc.Service
	id          [16]byte
	lastTableID int
}

func newSession(socket net.Conn, number uint64, backend rfc.Backend, options Options) *session {
	s := &session{backend: backend, options: options, conn: ni.NewConn(socket)}
	s.conversation = record.Conversation{ID: [8]byte(fmt.Appendf(nil, "%08d", number)), Index: uint16(number % 1000)}
	if seed := options.CutSeed; seed != 0 {
		s.cuts = rand.New(rand.NewPCG(seed, number))
	}
	return s
}

func (s *session) run(ctx context.Context) error {
	_ = s.conn.SetDeadline(time.Now().Add(openTimeout))
	hello, err := s.conn.ReadFrame()
	if err != nil {
		return s.complain(err)
	}
	if record.IsRegistering(hello) {
		return s.complain(s.register(ctx, hello))
	}
	if err := s.greet(hello); err != nil {
		return s.complain(err)
	}
	_ = s.conn.SetDeadline(time.Time{})

	// The reader runs during calls too, so that a cancel or a lost caller stops the function.
	ctx, end := context.WithCancelCause(ctx)
	messages := make(chan []byte)
	var reader sync.WaitGroup
	reader.Go(func() { end(s.readMessages(ctx, messages)) })
	err = s.serve(ctx, messages)
	if s.service != nil {
		s.service.Reset()
	}
	if cause := context.Cause(ctx); errors.Is(cause, errCancelled) {
		_ = s.conn.WriteFrame(s.conversation.Cancelled())
	} else if cause != nil {
		err = cause
	}
	err = s.complain(err)
	end(errOver)
	_ = s.conn.Close()
	reader.Wait()
	return err
}

// complain tells the caller what the gateway did not accept.
func (s *session) complain(err error) error {
	if errors.Is(err, ni.ErrProtocol) {
		_ = s.conn.WriteFrame([]byte(ni.ComplaintMark + "\x00" + err.Error() + "\x00" + ni.ComplaintMark + "\x00"))
	}
	return err
}

func (s *session) welcome(hello []byte) error {
	welcome, err := record.Welcome(hello)
	if err != nil {
		return err
	}
	return s.conn.WriteFrame(welcome)
}

// greet answers the hello and takes the three records that open a conversation.
func (s *session) greet(hello []byte) error {
	if err := s.welcome(hello); err != nil {
		return err
	}
	for _, expected := range []record.Function{record.Initialize, record.SetPartner, record.Allocate} {
		header, _, err := s.readRecord()
		switch {
		case err != nil:
		case header.Function() != expected:
			err = outOfTurn(header)
		case expected == record.Initialize:
			err = s.conn.WriteFrame(s.conversation.Initialized(*header))
		case expected == record.Allocate:
			err = s.conn.WriteFrame(s.conversation.Allocated())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func outOfTurn(header *record.Header) error {
	return ni.Malformed("a record of function 0x%02x came out of turn", byte(header.Function()))
}

func (s *session) readRecord() (*record.Header, []byte, error) {
	for {
		frame, err := s.conn.ReadAny()
		if err != nil {
			return nil, nil, err
		}
		s.pinged.Store(false)
		switch string(frame) {
		case ni.Pong:
		case ni.Ping:
			if err := s.conn.WriteFrame([]byte(ni.Pong)); err != nil {
				return nil, nil, err
			}
		default:
			header, body, err := record.Split(frame)
			if err == nil && header.Function() != record.Initialize && header.Conversation().ID != s.conversation.ID {
				err = ni.Malformed("conversation %q is not this connection's", header.Conversation().ID)
			}
			return header, body, err
		}
	}
}

// readMessages joins records into messages until the conversation ends, and returns why it did.
func (s *session) readMessages(ctx context.Context, messages chan<- []byte) error {
	for {
		message, err := s.readMessage()
		if err != nil {
			return err
		}
		select {
		case messages <- message:
		case <-ctx.Done():
			return errOver
		}
	}
}

func (s *session) readMessage() (message []byte, err error) {
	for {
		header, body, err := s.readRecord()
		if err != nil {
			return nil, err
		}
		function := header.Function()
		switch {
		case function == record.Cancel:
			return nil, errCancelled
		case function == record.Deallocate:
			return nil, errOver
		case function == record.Receive && message != nil && len(body) == 0:
			return message, nil
		case function == record.SendReceive && message == nil:
			body, err = record.CutFooter(body)
		case function != record.Send:
			err = outOfTurn(header)
		case header.PieceLength() != len(body):
			err = ni.Malformed("a piece of %d bytes declares %d", len(body), header.PieceLength())
		}
		if err != nil {
			return nil, err
		}
		if len(body) > record.MaxBody || len(message) > maxRequest {
			return nil, ni.Malformed("a record holds at most %d bytes, and a request %d", record.MaxBody, maxRequest)
		}
		if message = append(message, body...); function == record.SendReceive {
			return message, nil
		}
	}
}

func (s *session) serve(ctx context.Context, messages <-chan []byte) error {
	for {
		var err error
		select {
		case <-ctx.Done():
			return errOver
		case <-time.After(s.options.KeepAlive):
			if s.pinged.Swap(true) {
				return errOver
			}
			err = s.conn.WriteFrame([]byte(ni.Ping))
		case message := <-messages:
			if s.service == nil {
				err = s.logOn(ctx, message)
			} else {
				err = s.call(ctx, message)
			}
		}
		if err != nil {
			return err
		}
	}
}
