package api

import "time"

// Token describes an API token. Its secret is shown once, when it is made.
type Token struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Access
	CreatedBy  string     `json:"created_by"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at,omitempty"`
	LastUsedAt *time.Time `json:"last_used_at,omitempty" doc:"To the minute."`
}

// TokenInput asks for a new API token.
type TokenInput struct {
	Name string `json:"name" minLength:"1" maxLength:"63"`
	Days int    `json:"days,omitempty" minimum:"1" maximum:"3650" doc:"How long it is valid. Default: 90."`
	// Access, if empty, is admin wherever the maker is.
	Access
}

// NewToken is a token with its secret.
type NewToken struct {
	Token
	Secret string `json:"secret"`
}
