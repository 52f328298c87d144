package api

import "time"

// Connection reaches a system. It never shows a secret.
type Connection struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	System      string   `json:"system" example:"sap" doc:"The name of its kind of system."`
	URL         string   `json:"url"`
	Options     Options  `json:"options,omitempty"`
	Blackouts   []string `json:"blackouts,omitempty"`
	Masking     []string `json:"masking,omitempty"`
	Secrets     []string `json:"secrets,omitempty" doc:"The names of the secrets that are stored: password, and secret options."`
	// Paused says why all use of the connection has stopped. It is empty otherwise.
	Paused    string    `json:"paused,omitempty" doc:"Why all use of it has stopped; absent while it is usable."`
	Revision  int64     `json:"revision" doc:"Rises with each change."`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// PasswordSecret is the name of the password in [Connection.Secrets].
const PasswordSecret = "password"

// ConnectionSpec is a connection's settings as a person gives them.
type ConnectionSpec struct {
	URL         string   `json:"url" yaml:"url" maxLength:"2000" example:"sap+https://EXTRACT@bw.example:44300?client=100"`
	Password    string   `json:"password,omitempty" yaml:"password,omitempty" writeOnly:"true" doc:"Left out, the stored one is kept, unless the address changes."`
	Description string   `json:"description,omitempty" yaml:"description,omitempty"`
	Options     Options  `json:"options,omitempty" yaml:"options,omitempty" doc:"Secret options are kept like the password."`
	Blackouts   []string `json:"blackouts,omitempty" yaml:"blackouts,omitempty" doc:"Windows in which no scheduled run starts, such as 'Mon-Fri 08:00-18:00 Europe/Berlin'."`
	Masking     []string `json:"masking,omitempty" yaml:"masking,omitempty" doc:"Rules that hide fields from all who read through it, such as 'mask table:KNA1 NAME1'."`
}

// ConnectionInput adds, changes or tries a connection.
type ConnectionInput struct {
	ConnectionSpec
	Forget   []string `json:"forget,omitempty" doc:"The names of stored secrets to remove."`
	Revision int64    `json:"revision,omitempty" minimum:"0" doc:"The revision that this change is based on. Left out, the connection must be new."`
}

// ConnectionTest is the outcome of trying a connection, step by step.
type ConnectionTest struct {
	Passed bool    `json:"passed" doc:"No step failed."`
	Checks []Check `json:"checks"`
}
