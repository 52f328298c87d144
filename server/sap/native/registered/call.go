package registered

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/sap/native/chain"
	"github.com/spile-hq/spile/server/sap/native/codec"
	"github.com/spile-hq/spile/server/sap/native/message"
	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/native/record"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// answer serves the call that starts with the given piece. An error ends the registration.
func (p *program) answer(ctx context.Context, conversation record.Conversation, first []byte) error {
	ctx, cancel := context.WithTimeout(ctx, p.CallTimeout)
	defer cancel()
	defer p.service.Reset()
	request := chain.NewReader(p.pieces(ctx, first))
	reply, err := dispatch(ctx, p.service, request)
	if rfc.Is(err, rfc.Network) {
		return err
	}
	// Where a call has no readable end, the start of the next cannot be found.
	unread := request.Skip()
	if err != nil {
		reply = failure(err)
	}
	return cmp.Or(unread, p.write(farewell, conversation.Answer(reply)...))
}

// pieces yields a call's records as they arrive, up to the limit of its size.
func (p *program) pieces(ctx context.Context, first []byte) chain.Source {
	size := 0
	return func() (piece []byte, err error) {
		piece, first = first, nil
		for len(piece) == 0 {
			var header *record.Header
			if header, piece, err = p.read(ctx, p.CallTimeout); err != nil {
				return nil, err
			}
			if header.Code() != 0 && len(piece) == 0 {
				return nil, ni.Malformed("the caller left before the end of its call")
			}
		}
		if size += len(piece); size > p.MaxCall {
			return nil, ni.Malformed("the call is over the limit of %d bytes", p.MaxCall)
		}
		return piece, nil
	}
}

// dispatch reads a call, runs it and returns the message of its success.
func dispatch(ctx context.Context, service rfc.Service, request *chain.Reader) ([]byte, error) {
	name, err := message.ReadFunctionName(request)
	if err != nil {
		return nil, err
	}
	function, handler, found := service.Lookup(name)
	if !found {
		return nil, &rfc.Error{Failure: rfc.Dump, Key: "RFC_NOT_FOUND", Text: fmt.Sprintf("this program has no function %.40q", name)}
	}
	in, err := message.ReadDeclared(request, function)
	if errors.Is(err, message.ErrFastSerialisation) {
		err = fmt.Errorf("%w; choose the classic serializer for this destination in SM59", err)
	}
	if err != nil {
		return nil, err
	}
	reply, err := handler(ctx, in.Input)
	if err != nil {
		return nil, err
	}
	return success(in, reply)
}

func success(in *message.Incoming, reply rfc.Reply) ([]byte, error) {
	var answer bytes.Buffer
	w := chain.NewWriter(&answer)
	w.Put(chain.ReplyStart, nil)
	w.Put(chain.Status, []byte(message.Success))
	if err := in.WriteValues(w, reply); err != nil {
		return nil, err
	}
	lastID := 0
	for _, sent := range in.Sent {
		lastID = max(lastID, sent.ID)
	}
	for _, table := range in.Tables(reply) {
		_, set := reply.Output[table.Name]
		_, streamed := reply.Streams[table.Name]
		sent := slices.IndexFunc(in.Sent, func(t message.SentTable) bool { return t.Name == table.Name })
		switch {
		case sent < 0:
			lastID++
			table.WriteHeading(w, lastID)
		case set || streamed:
			table.WriteHeading(w, in.Sent[sent].ID)
		default:
			continue // The caller keeps a table that is not returned.
		}
		if err := table.WriteRows(w, chain.ServerRow, table.Width); err != nil {
			return nil, err
		}
	}
	err := w.End()
	return answer.Bytes(), err
}

// failure returns the message that ABAP sees as a declared exception, or else as SYSTEM_FAILURE.
func failure(err error) []byte {
	failed, ok := errors.AsType[*rfc.Error](err)
	if !ok || failed.Failure != rfc.Exception && failed.Text == "" {
		failed = &rfc.Error{Failure: rfc.Aborted, Text: err.Error()}
	}
	var answer bytes.Buffer
	w := chain.NewWriter(&answer)
	if failed.Failure == rfc.Exception {
		w.Put(chain.ReplyStart, nil)
	}
	message.WriteFailure(w, failed, codec.Units)
	_ = w.End() // A buffer takes everything.
	return answer.Bytes()
}
