package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/spile-hq/spile/server/store"
)

const (
	sessionCookie = "spile_session"
	// CodeLife is how long a sign-in link waits to be used.
	CodeLife           = time.Hour
	defaultSessionIdle = 4 * time.Hour
	defaultSessionLife = 24 * time.Hour
	// pollingElement is the id of the part of a page that refreshes itself.
	pollingElement = "live"
)

// NewCode returns a code that signs the admin in once.
func (a *Auth) NewCode(ctx context.Context) (string, error) {
	code := rand.Text()
	return code, a.store.AddSignInCode(ctx, hash(code), AdminName, CodeLife)
}

// SignIn opens a session for the holder of an API token or a one-time code, and sets its cookie.
func (a *Auth) SignIn(w http.ResponseWriter, r *http.Request, secret string) error {
	ctx := r.Context()
	return a.countFailure(ctx, a.open(w, r, "", func(tx *store.Store) (store.Holder, error) {
		holder, err := tx.TakeSignInCode(ctx, hash(secret))
		if errors.Is(err, store.ErrNotFound) {
			holder, err = tx.UseToken(ctx, hash(secret))
		}
		return holder, refused(err)
	}))
}

// open starts a session in place of the browser's last. The account is the provider's id of the person.
func (a *Auth) open(w http.ResponseWriter, r *http.Request, account string, identify func(tx *store.Store) (store.Holder, error)) error {
	ctx, session := r.Context(), rand.Text()
	err := a.store.InTx(ctx, func(tx *store.Store) error {
		holder, err := identify(tx)
		if err != nil {
			return err
		}
		if _, err := tx.CloseSession(ctx, hash(cookieValue(r, sessionCookie))); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err := tx.OpenSession(ctx, hash(session), holder, a.config.SessionLife); err != nil {
			return err
		}
		details := store.Details{Account: account, Access: a.admit(holder).Access}
		return tx.Audit(ctx, store.Event{Actor: holder.Actor, Action: "session.open", Subject: Client(ctx).String(), Details: details})
	})
	if err == nil {
		setCookie(w, r, sessionCookie, "/", session, int(a.config.SessionLife.Seconds()))
	}
	return err
}

// SignOut ends the request's session, if it has one, and clears the cookie. It returns where the
// browser must go to end the identity provider's session too, if anywhere.
func (a *Auth) SignOut(w http.ResponseWriter, r *http.Request) (onward string, err error) {
	setCookie(w, r, sessionCookie, "/", "", -1)
	setCookie(w, r, hintCookie, SignOutPath, "", -1)
	ctx := r.Context()
	var holder store.Holder
	err = a.store.InTx(ctx, func(tx *store.Store) (err error) {
		if holder, err = tx.CloseSession(ctx, hash(cookieValue(r, sessionCookie))); errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		return tx.Audit(ctx, store.Event{Actor: holder.Actor, Action: "session.close", Subject: Client(ctx).String()})
	})
	if err != nil || holder.Groups == nil {
		return "", err
	}
	return a.providerSignOut(r), nil
}

// Session puts the principal of a request's cookie into its context. A request without a live
// session passes with no principal.
func (a *Auth) Session(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if session := cookieValue(r, sessionCookie); session != "" {
			// A page that was left open must not keep its session alive.
			active := r.Header.Get("HX-Trigger") != pollingElement
			holder, err := a.store.UseSession(r.Context(), hash(session), a.config.SessionIdle, active)
			switch {
			case err == nil:
				principal := a.admit(holder)
				if err := a.pace(principal); err != nil {
					w.Header().Set("Retry-After", RetryAfter)
					http.Error(w, err.Error(), http.StatusTooManyRequests)
					return
				}
				r = r.WithContext(With(r.Context(), principal))
			case r.Context().Err() != nil:
				return
			case !errors.Is(err, store.ErrNotFound):
				a.log.ErrorContext(r.Context(), "A session could not be checked", "error", err)
				http.Error(w, "Spile cannot reach its database. Try again in a moment.", http.StatusServiceUnavailable)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func cookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func setCookie(w http.ResponseWriter, r *http.Request, name, path, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: maxAge,
		HttpOnly: true, Secure: Encrypted(r),
		// Strict would sign out everyone who follows a link to a run from a chat or a mail.
		SameSite: http.SameSiteLaxMode,
	})
}
