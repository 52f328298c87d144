package auth

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/store"
)

const maxNameLength = 200

// claims is what an identity provider says of a person.
type claims map[string]json.RawMessage

// find takes a claim's whole name first, since that may hold dots, and then a path such as realm_access.roles.
func (c claims) find(name string) json.RawMessage {
	outer, inner, nested := strings.Cut(name, ".")
	var within claims
	if c[name] == nil && nested && json.Unmarshal(c[outer], &within) == nil {
		return within.find(inner)
	}
	return c[name]
}

// text is empty for a claim of another type.
func (c claims) text(name string) (text string) {
	_ = json.Unmarshal(c.find(name), &text)
	return text
}

func (o OIDC) groupsClaim() string { return cmp.Or(o.GroupsClaim, "groups") }

func (c claims) holder(settings OIDC) store.Holder {
	var groups []string
	if json.Unmarshal(c.find(settings.groupsClaim()), &groups) != nil {
		// Some providers write a single group without a list.
		groups = []string{c.text(settings.groupsClaim())}
	}
	holder := store.Holder{Groups: []string{}}
	for _, group := range groups {
		if group != "" && !strings.ContainsFunc(group, unicode.IsControl) {
			holder.Groups = append(holder.Groups, group)
		}
	}
	name := cmp.Or(c.text("preferred_username"), c.text("email"))
	if settings.NameClaim != "" {
		name = c.text(settings.NameClaim)
	}
	letters := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, cmp.Or(name, c.text("sub"))))
	holder.Name = string(letters[:min(len(letters), maxNameLength)])
	return holder
}
