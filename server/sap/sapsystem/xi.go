package sapsystem

import (
	"context"

	"github.com/spile-hq/spile/server/sap/xi"
)

// SendMessage is [xi.Send] on this connection, if it allows writing.
func (s *System) SendMessage(ctx context.Context, sender xi.Sender, id string, message []byte) error {
	if err := s.CheckWrite(); err != nil {
		return err
	}
	return s.Explain(xi.Send(ctx, s.sap, sender, id, message))
}
