package store

import (
	"context"
	"crypto/hmac"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

const maxFindings = 20

var headForm = regexp.MustCompile(`^[1-9][0-9]*-[0-9a-f]{64}$`)

// inspection walks along the chain.
type inspection struct {
	api.AuditVerdict
	notary *notary
	last   link
	// wanted is the head that the caller kept, until it has been passed.
	wanted string
}

func (v *inspection) find(format string, args ...any) {
	if v.Faults++; len(v.Findings) < maxFindings {
		v.Findings = append(v.Findings, fmt.Sprintf(format, args...))
	}
}

// VerifyAudit seals what waits, and checks every entry and link. Unless it is empty, keptHead must be one of them.
func (s *Store) VerifyAudit(ctx context.Context, keptHead string) (api.AuditVerdict, error) {
	if keptHead = strings.ToLower(strings.TrimSpace(keptHead)); keptHead != "" && !headForm.MatchString(keptHead) {
		return api.AuditVerdict{}, connector.Invalid("a head is a number, a dash and 64 hexadecimal digits; check that you copied all of it")
	}
	n, err := s.notary()
	if err != nil {
		return api.AuditVerdict{}, err
	}
	if err := s.SealAudit(ctx); err != nil {
		return api.AuditVerdict{}, err
	}
	v := &inspection{AuditVerdict: api.AuditVerdict{Findings: []string{}}, notary: n, wanted: keptHead}
	// One statement sees one moment, and brings the entries outside the chain along.
	rows, err := s.db.Query(ctx, `
		SELECT coalesce(c.position, 0), c.hash, coalesce(c.entry_id, a.id), a.id IS NULL, u.entry_id IS NOT NULL,
			coalesce(a.at, 'epoch'), coalesce(a.actor, ''), a.token_id, coalesce(a.action, ''), coalesce(a.subject, ''), a.details::text,
			coalesce(a.anchor, 0), anchored.hash, a.signature
		FROM audit_chain c FULL JOIN audit a ON a.id = c.entry_id `+withAnchor+`
		LEFT JOIN audit_unsealed u ON u.entry_id = a.id ORDER BY c.position, a.id`)
	if err != nil {
		return api.AuditVerdict{}, err
	}
	var (
		here          link
		e             signedEntry
		gone, waiting bool
	)
	_, err = pgx.ForEachRow(rows, append([]any{&here.position, &here.hash, &e.ID, &gone, &waiting}, e.fields()[1:]...), func() error {
		switch {
		case here.hash != nil:
			v.checkLink(here, e, gone)
		case !waiting:
			v.find("entry %d is not in the chain: it was slipped in, or its link was removed", e.ID)
		default:
			v.checkSignature(e)
		}
		if !gone {
			v.Entries++
		}
		return nil
	})
	if v.wanted != "" {
		v.find("the log does not lead through the head %s: its end was cut off, or it was replaced or restored from a backup", v.wanted)
	}
	if v.Intact = v.Faults == 0; v.Intact {
		v.Head = v.last.String()
	}
	return v.AuditVerdict, err
}

func (v *inspection) checkLink(here link, e signedEntry, gone bool) {
	before := v.last
	v.last = here
	if v.wanted != "" && v.wanted == here.String() {
		v.wanted = ""
	}
	claim := byte(sealedAfter)
	if e.signature == nil {
		claim = inheritedAfter
	}
	switch {
	case here.position != before.position+1:
		v.find("the chain jumps from position %d to %d, so entries before entry %d are missing", before.position, here.position, e.ID)
	case gone:
		v.find("entry %d, at position %d, was removed", e.ID, here.position)
	case !hmac.Equal(here.hash, v.notary.sum(claim, before, e.AuditEntry)):
		v.find("entry %d, at position %d, was changed or moved, or sealed under another master key", e.ID, here.position)
	case claim == inheritedAfter:
		v.Inherited++
	default:
		v.checkSignature(e)
	}
}

func (v *inspection) checkSignature(e signedEntry) {
	if !hmac.Equal(e.signature, v.notary.sum(writtenAfter, e.anchor, e.AuditEntry)) {
		v.find("entry %d was not written as it stands, or the chain up to position %d is not the one it was written after", e.ID, e.anchor.position)
	}
}
