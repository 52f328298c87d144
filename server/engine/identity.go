package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spile-hq/spile/server/connector"
)

// identify returns the system that a delta reads, and stops one that began in another.
// loadedFrom is empty before a first load.
func (t *Task) identify(ctx context.Context, source connector.Source, loadedFrom connector.Identity) (connector.Identity, error) {
	identifier, ok := connector.Ability[connector.Identifier](source)
	if !ok {
		if identifier, ok = t.From.System.(connector.Identifier); !ok {
			return loadedFrom, nil
		}
	}
	now, err := identifier.Identify(ctx)
	switch {
	case err != nil:
		return now, blame(fmt.Errorf("asking the source which system it is: %w", err), connector.InSource)
	case now.Contradicts(loadedFrom):
		return now, &connector.Error{
			Origin: connector.InSettings, Pause: true,
			Err:    fmt.Errorf("the rows were loaded from %s, but the connection now reaches %s, whose changes would not fit them", loadedFrom, now),
			Advice: "Nothing was loaded. Point the connection back and resume the pipeline, or re-initialise it.",
		}
	case now.System == "" && now.Address == "":
		t.Log.Warn("The source does not tell its system id, so a change of system would go unnoticed")
	}
	now.System = cmp.Or(now.System, loadedFrom.System)
	return now, nil
}
