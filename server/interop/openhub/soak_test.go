//go:build interop && soak

package openhub

import (
	"testing"

	"github.com/spile-hq/spile/server/interop/spiletest"
)

// replace wakes a frozen worker once its successor has delivered its request and the next.
func (l *lane) replace(step string) {
	l.Log("replacement at", step)
	sleeper := l.Worker(spiletest.PauseAt(step))
	chain, request := l.begin()
	sleeper.AwaitStep(step)
	successor := l.Worker()
	l.requireDelivered(chain, request)
	chain, request = l.startChain()
	l.Start(pipeline)
	l.requireDelivered(chain, request)
	sleeper.Wake()
	sleeper.AwaitStep("run.ended")
	sleeper.Stop()
	successor.Stop()
	l.requireDelivered(chain, request)
}

func TestSoakEveryRouteMeetsEveryKillPoint(t *testing.T) {
	eachLane(t, func(l *lane) {
		for _, step := range l.steps() {
			l.kill(step)
		}
		for _, step := range []string{"openhub.read", "run.committing", "engine.recorded"} {
			l.replace(step)
		}
	})
}
