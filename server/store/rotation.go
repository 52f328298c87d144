package store

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// hashingBinding ties the sealed hashing secret to its purpose.
var hashingBinding = []byte("hashing")

// keyLocks is the class of the advisory locks by which a session shows the keys that its process holds.
const keyLocks = 0x53504b59

// lockOf returns the number of a key's lock, which pg_locks shows without a sign.
func lockOf(id string) int32 { return int32(binary.BigEndian.Uint32([]byte(id)) >> 1) }

// announce lets a rotation see whether this process could follow it.
func (k Key) announce(ctx context.Context, session *pgx.Conn) error {
	for _, key := range k.ring {
		if _, err := session.Exec(ctx, `SELECT pg_advisory_lock_shared($1, $2)`, keyLocks, lockOf(key.id)); err != nil {
			return err
		}
	}
	return nil
}

// ErrOtherKey means that a process does not hold the master key in use.
var ErrOtherKey = errors.New("this process has another master key than its database")

func (k Key) lacks(sealed []byte) error {
	return fmt.Errorf("%w: key %x is not in %s", ErrOtherKey, sealed[:min(len(sealed), keyIDBytes)], k.from)
}

// Unlock fails unless this process holds the master key that the database uses, and adopts the
// database's hashing secret. It comes before any other use of the store.
func (s *Store) Unlock(ctx context.Context) error {
	return s.InTx(ctx, func(tx *Store) error {
		sealed, err := tx.sealedHashing(ctx)
		if err == nil {
			s.key.hashing, err = s.key.openHashing(sealed)
		}
		return err
	})
}

func (k Key) openHashing(sealed []byte) ([]byte, error) {
	key, held := k.sealerOf(sealed)
	if !held {
		return nil, k.lacks(sealed)
	}
	hashing, err := key.open(sealed, hashingBinding)
	if err != nil {
		return nil, errors.New("the table master_key was changed in the database; restore it from a backup")
	}
	return hashing, nil
}

// sealedHashing locks and returns the row of master_key. A database without one gets it under the
// key of its newest secrets. If this process lacks that key, the result is one of those secrets.
func (s *Store) sealedHashing(ctx context.Context) ([]byte, error) {
	if _, err := s.db.Exec(ctx, `LOCK TABLE master_key IN EXCLUSIVE MODE`); err != nil {
		return nil, err
	}
	sealed, err := scanValue[[]byte](s.db.QueryRow(ctx, `SELECT hashing FROM master_key`))
	if !errors.Is(err, pgx.ErrNoRows) {
		return sealed, err
	}
	key := s.key.ring[0]
	newest, err := scanValue[[]byte](s.db.QueryRow(ctx, `SELECT secrets FROM connections WHERE secrets IS NOT NULL ORDER BY updated_at DESC LIMIT 1`))
	if err == nil {
		var held bool
		if key, held = s.key.sealerOf(newest); !held {
			return newest, nil
		}
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	sealed = key.seal(key.hashing, hashingBinding)
	_, err = s.db.Exec(ctx, `INSERT INTO master_key (hashing) VALUES ($1)`, sealed)
	return sealed, err
}

// keyInUse returns the key to seal with. No rotation can begin until the transaction ends.
func (s *Store) keyInUse(ctx context.Context) (masterKey, error) {
	sealed, err := scanValue[[]byte](s.db.QueryRow(ctx, `SELECT hashing FROM master_key FOR SHARE`))
	if errors.Is(err, pgx.ErrNoRows) {
		return s.key.ring[0], nil
	} else if err != nil {
		return masterKey{}, err
	}
	key, held := s.key.sealerOf(sealed)
	if !held {
		return key, s.key.lacks(sealed)
	}
	return key, nil
}

// Rotation is what [Store.RotateKey] did.
type Rotation struct {
	// KeyID names the key that is in use now. It is no secret.
	KeyID string
	// Resealed counts the connections whose secrets were encrypted anew.
	Resealed int
	// Unreadable names the connections and alert channels whose secrets must be entered again.
	Unreadable []string
}

// RotateKey encrypts all secrets with the first master key, at once and while other processes work.
// It refuses to go on without the key in use, unless forgetLost says that it is gone for good.
// The hashing secret is then lost with it.
func (s *Store) RotateKey(ctx context.Context, by Actor, forgetLost bool) (rotation Rotation, err error) {
	next := s.key.ring[0]
	rotation.KeyID = hex.EncodeToString([]byte(next.id))
	err = s.InTx(ctx, func(tx *Store) error {
		sealed, err := tx.sealedHashing(ctx)
		if err != nil {
			return err
		}
		if tx.key.hashing, err = s.key.openHashing(sealed); err != nil && !forgetLost {
			return err
		} else if err != nil {
			tx.key.hashing = next.hashing
		}
		if err := tx.checkAllHold(ctx, next); err != nil {
			return err
		}
		_, err = tx.db.Exec(ctx, `INSERT INTO master_key (hashing) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET hashing = $1`, next.seal(tx.key.hashing, hashingBinding))
		if err != nil {
			return err
		}
		if err := tx.reseal(ctx, &rotation); err != nil {
			return err
		}
		return tx.Audit(ctx, Event{Actor: by, Action: "key.rotate", Subject: rotation.KeyID})
	})
	return rotation, err
}

// checkAllHold refuses a key that a running process lacks, since it could then open no secret.
func (s *Store) checkAllHold(ctx context.Context, key masterKey) error {
	lacking, err := scanValue[int](s.db.QueryRow(ctx, `
		SELECT count(*) FROM (
			SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid::bigint = $1 AND objsubid = 2
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
			GROUP BY pid HAVING NOT bool_or(objid::bigint = $2)) sessions`, keyLocks, lockOf(key.id)))
	if err != nil || lacking == 0 {
		return err
	}
	return fmt.Errorf("a running Spile process does not hold master key %x yet; restart each one with the new key and the old, then try again", key.id)
}

// reseal changes no connection's version, so the systems that are open stay open.
func (s *Store) reseal(ctx context.Context, rotation *Rotation) error {
	connections, err := list(ctx, s.db, func(row pgx.Row) (c SealedConnection, err error) {
		c.key = s.key
		err = row.Scan(&c.Name, &c.URL, &c.sealed)
		return c, err
	}, `SELECT name, url, secrets FROM connections WHERE secrets IS NOT NULL ORDER BY name FOR NO KEY UPDATE`)
	if err != nil {
		return err
	}
	for _, c := range connections {
		secrets, err := c.Open()
		if err != nil {
			rotation.Unreadable = append(rotation.Unreadable, c.Name)
			continue
		}
		sealed, err := s.sealSecrets(ctx, secrets, c.Name, c.URL)
		if err != nil {
			return err
		}
		if _, err := s.db.Exec(ctx, `UPDATE connections SET secrets = $2 WHERE name = $1`, c.Name, sealed); err != nil {
			return err
		}
		rotation.Resealed++
	}
	return s.resealChannels(ctx, rotation)
}
