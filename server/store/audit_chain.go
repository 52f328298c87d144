package store

import (
	"context"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// auditPage is how many entries are in memory at a time.
const auditPage = 2000

// link is a place in the audit log's chain. The zero link comes before the first.
type link struct {
	position int64
	hash     []byte
}

func (l link) String() string {
	if l.position == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%x", l.position, l.hash)
}

// newestLink selects the head of the chain, or the zero link.
const newestLink = `coalesce(position, 0), hash FROM (SELECT) one LEFT JOIN (SELECT * FROM audit_chain ORDER BY position DESC LIMIT 1) newest ON true`

// What a hash says of an entry. Stored hashes depend on these values and on [notary.sum].
const (
	writtenAfter   = 's'
	sealedAfter    = 'l'
	inheritedAfter = 'i'
)

// notary makes the log's keyed hashes. It is not safe for concurrent use.
type notary struct {
	mac    hash.Hash
	buffer []byte
}

// notary does not use derive: a hash step can name any of its purposes, and would sign what it reads.
func (s *Store) notary() (*notary, error) {
	key, err := hkdf.Key(sha256.New, s.key.hashing, nil, "spile audit log", sha256.Size)
	return &notary{mac: hmac.New(sha256.New, key)}, err
}

func (n *notary) sum(claim byte, after link, e api.AuditEntry) []byte {
	b := n.buffer[:0]
	b = append(b, claim)
	token := int64(-1)
	if e.Token != nil {
		token = *e.Token
	}
	for _, number := range [...]int64{after.position, e.ID, e.At.Unix(), int64(e.At.Nanosecond()), token} {
		b = binary.AppendVarint(b, number)
	}
	for _, text := range [...]string{string(after.hash), e.Actor, e.Action, e.Subject, string(e.Details)} {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	n.buffer = b
	n.mac.Reset()
	n.mac.Write(b)
	return n.mac.Sum(nil)
}

// appendEntry signs an entry together with the head of the chain. Without that, whoever removed an
// entry could cut the chain before it, and have Spile seal the rest anew.
func (s *Store) appendEntry(ctx context.Context, e api.AuditEntry) error {
	n, err := s.notary()
	if err != nil {
		return err
	}
	var anchor link
	if err := s.db.QueryRow(ctx, `SELECT nextval(pg_get_serial_sequence('audit', 'id')), clock_timestamp(), `+newestLink).
		Scan(&e.ID, &e.At, &anchor.position, &anchor.hash); err != nil {
		return err
	}
	_, err = s.db.Exec(ctx, `
		WITH waiting AS (INSERT INTO audit_unsealed VALUES ($1))
		INSERT INTO audit (id, at, actor, token_id, action, subject, details, anchor, signature) OVERRIDING SYSTEM VALUE
		VALUES ($1, $2, $3, $4, $5, $6, $7::text::json, $8, $9)`,
		e.ID, e.At, e.Actor, e.Token, e.Action, e.Subject, string(e.Details), anchor.position, n.sum(writtenAfter, anchor, e))
	return err
}

// SealAudit adds the entries that have committed to the chain. Any number of processes may call it.
func (s *Store) SealAudit(ctx context.Context) error {
	if due, err := scanValue[bool](s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM audit_unsealed)`)); err != nil || !due {
		return err
	}
	return s.InTx(ctx, func(tx *Store) error {
		if _, err := tx.db.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('spile audit chain', 0))`); err != nil {
			return err
		}
		head, err := tx.auditHead(ctx)
		if err != nil {
			return err
		}
		// Only the start of the chain takes entries without a signature on trust, and says so.
		inherited, err := tx.sealWaiting(ctx, &head, head.position == 0)
		if err != nil || inherited == 0 {
			return err
		}
		if err := tx.Audit(ctx, Event{Actor: Actor{Name: "spile"}, Action: "audit.adopt", Details: Details{Count: inherited}}); err != nil {
			return err
		}
		_, err = tx.sealWaiting(ctx, &head, false)
		return err
	})
}

func (s *Store) sealWaiting(ctx context.Context, head *link, adopt bool) (inherited int64, err error) {
	n, err := s.notary()
	if err != nil {
		return 0, err
	}
	for last := int64(0); ; {
		entries, err := list(ctx, s.db, scanSigned, `
			WITH taken AS (
				DELETE FROM audit_unsealed WHERE entry_id = ANY (ARRAY(SELECT entry_id FROM audit_unsealed WHERE entry_id > $1 ORDER BY 1 LIMIT $2))
				RETURNING entry_id)
			SELECT `+signedColumns+` FROM taken JOIN audit a ON a.id = taken.entry_id `+withAnchor+`
			WHERE NOT EXISTS (SELECT FROM audit_chain WHERE entry_id = a.id) ORDER BY a.id`, last, auditPage)
		if err != nil {
			return 0, err
		}
		start, ids, hashes := head.position, make([]int64, len(entries)), make([][]byte, len(entries))
		for i, e := range entries {
			claim := byte(sealedAfter)
			if adopt && e.signature == nil {
				claim = inheritedAfter
				inherited++
			}
			*head = link{head.position + 1, n.sum(claim, *head, e.AuditEntry)}
			ids[i], hashes[i], last = e.ID, head.hash, e.ID
		}
		_, err = s.db.Exec(ctx, `INSERT INTO audit_chain SELECT $1 + n, id, hash FROM unnest($2::bigint[], $3::bytea[]) WITH ORDINALITY AS t (id, hash, n)`,
			start, ids, hashes)
		if err != nil || len(entries) < auditPage {
			return inherited, err
		}
	}
}

func (s *Store) auditHead(ctx context.Context) (head link, err error) {
	err = s.db.QueryRow(ctx, `SELECT `+newestLink).Scan(&head.position, &head.hash)
	return head, err
}

// AuditHead returns the end of the chain as it is stored, without verifying it. An empty log has none.
func (s *Store) AuditHead(ctx context.Context) (string, error) {
	head, err := s.auditHead(ctx)
	return head.String(), err
}

type signedEntry struct {
	api.AuditEntry
	anchor    link
	signature []byte
}

const (
	signedColumns = entryColumns + `, a.anchor, anchored.hash, a.signature`
	withAnchor    = ` LEFT JOIN audit_chain anchored ON anchored.position = a.anchor `
)

func (e *signedEntry) fields() []any {
	return append(entryFields(&e.AuditEntry), &e.anchor.position, &e.anchor.hash, &e.signature)
}

func scanSigned(row pgx.Row) (e signedEntry, err error) {
	err = row.Scan(e.fields()...)
	return e, err
}
