package auth

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

// The limits of one process.
const (
	// RequestsPerSecond and RequestsAtOnce bound each person and each token.
	RequestsPerSecond = 500
	RequestsAtOnce    = 2000
	// FailuresPerSecond and FailuresAtOnce bound the wrong credentials from one address.
	FailuresPerSecond = 1
	FailuresAtOnce    = 120
	// RetryAfter is the header's value on a refusal: each limit has room again within a second.
	RetryAfter = "1"
)

// maxBuckets bounds the memory that strangers can take.
const maxBuckets = 10_000

// buckets is a rate limit for each key.
type buckets struct {
	perSecond rate.Limit
	atOnce    int

	mu    sync.Mutex
	byKey map[string]*rate.Limiter
}

func newBuckets(perSecond rate.Limit, atOnce int) *buckets {
	return &buckets{perSecond: perSecond, atOnce: atOnce, byKey: map[string]*rate.Limiter{}}
}

func (b *buckets) allow(key string, now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byKey[key] == nil {
		if len(b.byKey) >= maxBuckets {
			// The half that is nearly full loses little by starting afresh.
			maps.DeleteFunc(b.byKey, func(_ string, bucket *rate.Limiter) bool { return bucket.TokensAt(now) > float64(b.atOnce)/2 })
		}
		if len(b.byKey) >= maxBuckets {
			clear(b.byKey)
		}
		b.byKey[key] = rate.NewLimiter(b.perSecond, b.atOnce)
	}
	return b.byKey[key].AllowN(now, 1)
}

func problem(status int, detail, advice string) *api.Problem {
	return &api.Problem{Status: status, Title: http.StatusText(status), Failure: api.Failure{Detail: detail, Advice: advice}}
}

// pace counts a request of someone who is known.
func (a *Auth) pace(principal Principal) error {
	key := "person " + principal.Name
	if principal.Token != nil {
		key = fmt.Sprint("token ", *principal.Token)
	}
	if a.requests.allow(key, time.Now()) {
		return nil
	}
	return problem(http.StatusTooManyRequests, fmt.Sprintf("too many requests: Spile takes %d a second from one caller", RequestsPerSecond), "Wait a second, and slow down.")
}

// countFailure records a refusal, up to the limit of its address. Other outcomes pass as they are:
// a credential is checked before it is counted, so no stranger can lock out a valid one.
func (a *Auth) countFailure(ctx context.Context, outcome error) error {
	client := Client(ctx)
	if !errors.Is(outcome, ErrRefused) || !client.IsValid() {
		return outcome
	}
	// One machine can use all of a /64.
	network, _ := client.Prefix(min(client.BitLen(), 64))
	if !a.failures.allow(network.String(), time.Now()) {
		return problem(http.StatusTooManyRequests, "too many wrong credentials have come from this address", "Correct the token. A valid one is still accepted.")
	}
	if err := a.store.Audit(ctx, store.Event{Actor: store.Actor{Name: "stranger"}, Action: "session.refuse", Subject: client.String()}); err != nil && ctx.Err() == nil {
		a.log.ErrorContext(ctx, "A failed sign-in could not be recorded", "error", err)
	}
	return outcome
}
