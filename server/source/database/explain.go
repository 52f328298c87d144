package database

import "github.com/spile-hq/spile/server/connector"

// InSource turns the error of a connection that was made for a destination into a source's.
func InSource(err error) error {
	if err == nil {
		return nil
	}
	explained := connector.Explain(err, connector.InSource)
	if explained.Origin == connector.InDestination {
		explained.Origin = connector.InSource
	}
	return explained
}
