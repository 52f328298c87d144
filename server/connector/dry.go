package connector

import "log/slog"

// DryRunner is a Sink that can check rows as a run would, without reaching its system.
type DryRunner interface {
	// DryRun returns a destination whose loads are never committed.
	DryRun(target Target, log *slog.Logger) Destination
}
