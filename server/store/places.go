package store

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// Why no place was given.
var (
	ErrNoPlace = errors.New("no place is free")
	ErrClosed  = errors.New("the process is shutting down")
)

const placeTimeout = 5 * time.Second

// Place is one of the numbered places of a key.
type Place struct {
	key    string
	number int32
}

// Places hands out places as rows that their holder renews. Those of a killed process stay taken for
// one lease, since the system may still be working on its calls. It is safe for concurrent use.
type Places struct {
	store  *Store
	lease  time.Duration
	holder string

	mu sync.Mutex
	// session is apart from the pool, so that a busy process can still renew and free.
	session *pgx.Conn
	held    map[Place]bool
	// unsure means that the rows may list places which are not held.
	unsure bool
	closed bool
}

// Places returns a holder of places, of which a process needs one. If the process is silent for
// longer than the lease, as when it is frozen, it loses them.
func (s *Store) Places(lease time.Duration) *Places {
	p := &Places{store: s, lease: lease, holder: rand.Text(), held: map[Place]bool{}}
	go func() {
		for p.keepAlive() {
			time.Sleep(lease / 5)
		}
	}()
	return p
}

func (p *Places) keepAlive() (open bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.held) > 0 || p.unsure {
		p.renew()
	}
	return !p.closed
}

// renew extends the places that are held and frees this holder's others. After a failure the next round tries again.
func (p *Places) renew() {
	var keys []string
	var numbers []int32
	for place := range p.held {
		keys, numbers = append(keys, place.key), append(numbers, place.number)
	}
	p.unsure = nil != p.use(func(ctx context.Context) error {
		_, err := p.session.Exec(ctx, `
			WITH held AS (SELECT * FROM unnest($2::text[], $3::int[])),
				freed AS (DELETE FROM places WHERE holder = $1 AND (key, number) NOT IN (TABLE held))
			UPDATE places SET expires_at = clock_timestamp() + $4 WHERE holder = $1 AND (key, number) IN (TABLE held)`,
			p.holder, keys, numbers, p.lease)
		return err
	})
}

// takeable matches a row p that the holder in $4 may overwrite. Nobody could renew while Postgres was
// down, so nothing expires within the first lease, $5, after its start.
const takeable = `(p.holder = $4 OR greatest(p.expires_at, pg_postmaster_start_time() + $5::interval) < clock_timestamp())`

// Take returns one of limit places or fails with [ErrNoPlace]. While there is a line, only its head gets one.
func (p *Places) Take(key string, limit int, headOfLine bool) (Place, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	place := Place{key: storable(key)}
	var candidates []int32
	for number := range int32(limit) {
		if !p.held[Place{place.key, number + 1}] {
			candidates = append(candidates, number+1)
		}
	}
	err := p.use(func(ctx context.Context) error {
		return p.session.QueryRow(ctx, `
			WITH taken AS (
				INSERT INTO places AS p SELECT $1::text, n, $4::text, clock_timestamp() + $5::interval FROM unnest($2::int[]) n
				WHERE ($3 OR pg_try_advisory_xact_lock_shared(hashtext($1), 0))
					AND NOT EXISTS (SELECT FROM places p WHERE key = $1 AND number = n AND NOT `+takeable+`) LIMIT 1
				ON CONFLICT (key, number) DO UPDATE SET holder = $4, expires_at = excluded.expires_at WHERE `+takeable+`
				RETURNING number)
			SELECT coalesce((TABLE taken), 0)`, place.key, candidates, headOfLine, p.holder, p.lease).Scan(&place.number)
	})
	if err != nil {
		return Place{}, err
	}
	if place.number == 0 {
		return Place{}, ErrNoPlace
	}
	p.held[place] = true
	return place, nil
}

// Free gives a place back. If the database is away, that is made up for once it is back.
func (p *Places) Free(place Place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.held, place)
	if p.session == nil {
		p.unsure = true
		return
	}
	_ = p.use(func(ctx context.Context) error {
		// It need not wait for the disk: a place that a crash brings back is only taken for too long.
		_, err := p.session.Exec(ctx, `
			WITH freed AS (DELETE FROM places WHERE key = $1 AND number = $2 AND holder = $3)
			SELECT set_config('synchronous_commit', 'off', true)`, place.key, place.number, p.holder)
		return err
	})
}

// Line waits until those who came earlier have left the key's line. The head keeps its rank for
// one lease at most, so that a frozen process cannot block the line.
func (p *Places) Line(ctx context.Context, key string) (leave func(), err error) {
	session, err := p.store.Session(ctx)
	if err != nil {
		return nil, err
	}
	leave = func() { _ = session.Close(context.WithoutCancel(ctx)) }
	if _, err := session.Exec(ctx, `
		SELECT set_config('idle_session_timeout', (extract(epoch FROM $1::interval) * 1000)::int::text, false),
			pg_advisory_lock(hashtext($2), 0)`, p.lease, storable(key)); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// Close frees every place.
func (p *Places) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.held) > 0 || p.unsure {
		clear(p.held)
		p.renew()
	}
	p.closed = true
	p.disconnect()
}

// use runs a statement on the session, and starts a new session after a failure. It takes no caller's
// context, whose end would leave the outcome unknown.
func (p *Places) use(do func(context.Context) error) (err error) {
	if p.closed {
		return ErrClosed
	}
	ctx, cancel := context.WithTimeout(context.Background(), placeTimeout)
	defer cancel()
	if p.session == nil {
		if p.session, err = p.store.Session(ctx); err != nil {
			return err
		}
	}
	if err = do(ctx); err != nil {
		p.unsure = true
		p.disconnect()
	}
	return err
}

func (p *Places) disconnect() {
	if p.session != nil {
		_ = p.session.Close(context.Background())
		p.session = nil
	}
}
