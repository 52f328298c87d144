package openhub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/openhub"
)

const positionVersion = 1

// position says which requests a destination holds.
type position struct {
	Version int `json:"open_hub"`
	// Request is the last one that it holds, if any.
	Request openhub.ID `json:"request,omitempty"`
	// Settled is the last one that needs no reading: Request, or a later one that was left out.
	Settled openhub.ID `json:"settled,omitempty"`
	// Unreported means that BW may not know yet that Request has arrived.
	Unreported bool `json:"unreported,omitempty"`
	// ShowsStatus means that BW did not list Request as green before it was told, so a green shows that it has heard.
	ShowsStatus bool `json:"shows_status,omitempty"`
	// Trusted is the number of Request's rows, if only its end time said that it was whole.
	Trusted *int64 `json:"trusted,omitempty"`
}

func parsePosition(text connector.Position) (position, error) {
	if len(text) == 0 {
		return position{Version: positionVersion}, nil
	}
	var p position
	if json.Unmarshal(text, &p) != nil || p.Version != positionVersion {
		return p, &connector.Error{
			Origin: connector.InSource, Pause: true, Advice: "Re-initialise the pipeline.",
			Err: errors.New("the destination's checkpoint holds no position in an Open Hub destination"),
		}
	}
	return p, nil
}

func (p position) text() connector.Position {
	text, _ := json.Marshal(p) // It holds only text, numbers and flags.
	return text
}

// journalEntry tells a request that this pipeline set to red, and may read again, from one that a person did.
type journalEntry struct {
	SetToRed openhub.ID `json:"set_to_red"`
}

func ownRed(ctx context.Context, journal connector.Journal) (openhub.ID, error) {
	if journal == nil {
		return "", nil
	}
	text, err := journal.Last(ctx)
	if err != nil || len(text) == 0 {
		return "", err
	}
	var entry journalEntry
	if err := json.Unmarshal(text, &entry); err != nil {
		return "", fmt.Errorf("the pipeline's journal: %w", err)
	}
	return entry.SetToRed, nil
}
