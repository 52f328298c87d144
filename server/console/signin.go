package console

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/views"
	"github.com/spile-hq/spile/views/ui"
)

const signInURL = auth.SignInPath

func signedIn(r *http.Request) bool {
	_, ok := auth.From(r.Context())
	return ok
}

// requireSignIn sends a stranger to the sign-in page, which leads back to the page they were on.
// A person without a role is told so.
func requireSignIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if principal, known := auth.From(r.Context()); principal.Somewhere(auth.Viewer) {
			next.ServeHTTP(w, r.WithContext(ui.WithCaller(r.Context(), api.Caller{Name: principal.Name, Access: principal.Access})))
			return
		} else if known {
			_ = render(w, r, http.StatusForbidden, views.NoRole(principal.Name))
			return
		}
		back := r.URL.RequestURI()
		if r.Method != http.MethodGet || isPart(r) {
			back = cameFrom(r)
		}
		address := signInURL
		if back != "/" {
			address += "?next=" + url.QueryEscape(back)
		}
		_ = redirect(w, r, address)
	})
}

func (c *console) signInShow(w http.ResponseWriter, r *http.Request) error {
	if signedIn(r) {
		return redirect(w, r, localPath(r.Form.Get("next")))
	}
	if r.Form.Has("code") {
		return c.signIn(w, r, r.Form.Get("code"), "This link has been used or has expired. Paste an API token, or restart Spile for a new link.")
	}
	return show(w, r, views.SignIn(views.SignInPage{Next: r.Form.Get("next"), ProviderURL: c.auth.StartURL()}))
}

func (c *console) signInSubmit(w http.ResponseWriter, r *http.Request) error {
	return c.signIn(w, r, r.PostForm.Get("token"), "This token is unknown, revoked or expired. Check that you copied all of it.")
}

func (c *console) signIn(w http.ResponseWriter, r *http.Request, secret, refusal string) error {
	err := c.auth.SignIn(w, r, strings.TrimSpace(secret))
	return c.signInEnded(w, r, err, views.SignInPage{Next: r.Form.Get("next"), Refusal: refusal, WithToken: true})
}

func (c *console) signInStart(w http.ResponseWriter, r *http.Request) error {
	address, err := c.auth.Begin(w, r, localPath(r.Form.Get("next")))
	if err != nil {
		return c.signInEnded(w, r, err, views.SignInPage{Next: r.Form.Get("next")})
	}
	return redirect(w, r, address)
}

func (c *console) signInFinish(w http.ResponseWriter, r *http.Request) error {
	next, err := c.auth.Finish(w, r)
	return c.signInEnded(w, r, err, views.SignInPage{
		Next: next, Refusal: "The sign-in was cancelled, took too long or was not accepted. Try again. If it fails again, the server's log has the cause.",
	})
}

// signInEnded goes on to the next page, or shows the sign-in page again with what went wrong.
func (c *console) signInEnded(w http.ResponseWriter, r *http.Request, err error, page views.SignInPage) error {
	if err == nil {
		return redirect(w, r, localPath(page.Next))
	}
	status := http.StatusForbidden
	if !errors.Is(err, auth.ErrRefused) {
		problem := c.problem(r, err)
		status, page.Refusal = problem.Status, ui.Capital(strings.TrimSuffix(problem.Detail, "."))+". "+problem.Advice
	}
	page.ProviderURL = c.auth.StartURL()
	return render(w, r, status, views.SignIn(page))
}

func (c *console) signOut(w http.ResponseWriter, r *http.Request) error {
	onward, err := c.auth.SignOut(w, r)
	if err != nil {
		return err
	}
	if onward == "" {
		return redirect(w, r, signInURL)
	}
	// The content security policy lets no form's redirect lead to another site. A page may go there.
	w.Header().Set("Refresh", "0; url="+onward)
	return show(w, r, views.SignedOut(onward))
}
