package console

import (
	"net/http"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
	"github.com/spile-hq/spile/views/ui"
)

var proposedToken = api.TokenInput{Days: 90, Access: api.Access{Role: api.Operator}}

func (c *console) showTokens(w http.ResponseWriter, r *http.Request, status int, page views.TokensPage) error {
	tokens, err := c.service.Tokens(r.Context(), paging(r))
	if err != nil {
		return err
	}
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	page.Tokens, page.Connections = listing(r, tokens), systems.Connections
	return render(w, r, status, views.Tokens(page))
}

func (c *console) tokenList(w http.ResponseWriter, r *http.Request) error {
	return c.showTokens(w, r, http.StatusOK, views.TokensPage{Input: proposedToken})
}

func readToken(r *http.Request) api.TokenInput {
	input := api.TokenInput{Name: strings.TrimSpace(r.PostForm.Get("name")), Days: int(number(r.PostForm.Get("days")))}
	role := api.Role(r.PostForm.Get("role"))
	for _, connection := range r.PostForm["connections"] {
		input.Grant(role, connection)
	}
	if len(input.Connections) == 0 {
		input.Role = role
	}
	return input
}

// tokenCreate shows the secret in its own reply, since a redirect would have to store it somewhere.
func (c *console) tokenCreate(w http.ResponseWriter, r *http.Request) error {
	input := readToken(r)
	token, err := c.service.CreateToken(r.Context(), input)
	if err != nil {
		problem := c.problem(r, err)
		return c.showTokens(w, r, problem.Status, views.TokensPage{Input: input, Problem: problem})
	}
	return c.showTokens(w, r, http.StatusOK, views.TokensPage{Input: proposedToken, Created: &token})
}

func (c *console) tokenRevoke(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.RevokeToken(r.Context(), pathID(r)); err != nil {
		return err
	}
	return redirect(w, r, ui.Tokens.URL)
}
