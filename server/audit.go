package server

import (
	"context"
	"time"

	"github.com/spile-hq/spile/server/store"
)

const (
	sealEvery = time.Second
	// headEvery is how often the server's log gets the head of the audit log, if that has moved.
	headEvery = 5 * time.Minute
)

// keepAuditSealed runs in every process, so the audit log is sealed while any is up.
func (s *Server) keepAuditSealed(ctx context.Context) {
	seal, tell := time.NewTicker(sealEvery), time.NewTicker(headEvery)
	defer seal.Stop()
	defer tell.Stop()
	var told string
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-seal.C:
			err := s.store.SealAudit(ctx)
			if err != nil && !failing && ctx.Err() == nil && !store.Unreachable(err) {
				s.log.Error("The audit log could not be sealed", "error", err)
			}
			failing = err != nil
		case <-tell.C:
			if head, err := s.store.AuditHead(ctx); err == nil && head != told {
				s.log.Info("The audit log has a new head", "head", head)
				told = head
			}
		}
	}
}
