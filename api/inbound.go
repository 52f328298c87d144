package api

import (
	"context"
	"time"
)

// Registration says whether SAP can reach Spile through a connection's gateway.
type Registration struct {
	ProgramID  string              `json:"program_id,omitempty" doc:"Absent if the connection names none."`
	Gateway    string              `json:"gateway,omitempty"`
	Registered bool                `json:"registered" doc:"At least one process is registered."`
	Processes  []RegisteredProcess `json:"processes" doc:"Each running process that has tried the present settings."`
}

// RegisteredProcess is one server process's standing at a gateway.
type RegisteredProcess struct {
	Process string    `json:"process" doc:"Its host and process id."`
	Problem string    `json:"problem,omitempty" doc:"Why it is not registered; absent if it is."`
	Since   time.Time `json:"since" doc:"When it became registered, or ceased to be."`
}

// Registration returns whether a connection's program id is registered at its gateway, and why not.
func (c *Client) Registration(ctx context.Context, connection string) (Registration, error) {
	return get[Registration](ctx, c, connectionPath(connection)+"/registration", nil)
}
