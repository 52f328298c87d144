package hub

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"
)

// ServeGuarded answers a request of another service on the same port, with the hub's logon, its CSRF
// tokens, and the system's faults for this kind of request. work returns a status and a JSON body.
func (h *Hub) ServeGuarded(w http.ResponseWriter, r *http.Request, kind, table string, work func(user string) (int, string)) {
	x := &exchange{hub: h, request: r, response: w, now: h.config.Host.Now(), service: &service{}}
	err := x.logOn()
	if err == nil {
		err = x.checkCSRF()
	}
	if err == nil {
		err = x.run(kind, table, func() (Reply, error) {
			status, body := work(x.user)
			return func(func(func()) error) error {
				x.begin(status, typeJSON)
				_, err := x.out.WriteString(body)
				return err
			}, nil
		})
	}
	if err != nil {
		x.fail(err)
	}
	_ = x.out.Flush()
	if x.zipper != nil {
		_ = x.zipper.Close()
	}
}

// checkCSRF issues a token, or requires it together with the cookie of the session that it belongs to.
func (x *exchange) checkCSRF() error {
	const header = "X-Csrf-Token"
	session := x.hub.logons.session(x.user)
	sum := sha256.Sum256([]byte(session))
	token, given := base64.URLEncoding.EncodeToString(sum[:16]), x.request.Header.Get(header)
	if x.request.Method == http.MethodGet {
		if strings.EqualFold(given, "Fetch") {
			x.Header().Set(header, token)
		}
		return nil
	}
	if cookie, err := x.request.Cookie(x.hub.cookieName()); err == nil && cookie.Value == session && given == token {
		return nil
	}
	x.Header().Set(header, "Required")
	return rawFailure{http.StatusForbidden, "CSRF token validation failed"}
}
