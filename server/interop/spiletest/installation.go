//go:build interop || bench

package spiletest

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store/storetest"
)

// Token is the admin token of the processes that get [TokenSetting].
const (
	Token        = "spile_test_token_0123456789abcdefghijklmnop"
	TokenSetting = "SPILE_ADMIN_TOKEN=" + Token
	// ShortLease lets a takeover come within a test's time.
	ShortLease = "SPILE_LEASE=1s"
)

// Client is the API of a process, with calls that fail the test on an error.
type Client struct {
	*api.Client
	t testing.TB
}

// Client waits until the process serves its API.
func (p *Process) Client() Client {
	p.t.Helper()
	client, err := api.NewClient(p.URL(), Token)
	require.NoError(p.t, err)
	return Client{client, p.t}
}

// MustApply saves connections and pipelines.
func (c Client) MustApply(config api.Config) {
	c.t.Helper()
	_, err := c.Apply(c.t.Context(), config, false)
	require.NoError(c.t, err)
}

// Start queues a run.
func (c Client) Start(pipeline string) int64 {
	c.t.Helper()
	run, err := c.StartRun(c.t.Context(), pipeline, "")
	require.NoError(c.t, err)
	return run.ID
}

// Ends waits for the end of a run, and requires this status.
func (c Client) Ends(id int64, status api.RunStatus) api.Run {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), Patience)
	defer cancel()
	run, err := c.Wait(ctx, id, nil)
	require.NoError(c.t, err)
	require.Equal(c.t, status, run.Status, "run %d: %+v", id, run.Failure)
	return run
}

// Installation is a fresh database with a web process, which stays while workers come and go.
type Installation struct {
	Client
	// Files is the folder of the connection "files".
	Files string
	env   []string
}

// Install starts an installation without workers. Every process gets the settings in env.
func Install(t testing.TB, env ...string) *Installation {
	t.Helper()
	dir := t.TempDir()
	i := &Installation{Files: filepath.Join(dir, "files")}
	i.env = append([]string{"SPILE_DATABASE_URL=" + storetest.URL(t), "SPILE_DATA_DIR=" + dir, "SPILE_LISTEN=127.0.0.1:0", TokenSetting, ShortLease}, env...)
	i.Client = Start(t, Command{Args: []string{"serve", "--role", "web"}, Env: i.env}).Client()
	return i
}

// Worker starts a worker, with further settings such as [KillAt].
func (i *Installation) Worker(env ...string) *Process {
	i.t.Helper()
	return i.Workers(1, env...)[0]
}

// Workers starts several workers at the same moment.
func (i *Installation) Workers(count int, env ...string) []*Process {
	i.t.Helper()
	workers := make([]*Process, count)
	for n := range workers {
		workers[n] = Start(i.t, Command{Args: []string{"serve", "--role", "worker"}, Env: slices.Concat(i.env, env)})
	}
	for _, worker := range workers {
		worker.Await("Spile is running")
	}
	return workers
}

// Steps runs a pipeline without harm, and returns the kill points that it passes.
func (i *Installation) Steps(pipeline string) []string {
	i.t.Helper()
	worker := i.Worker()
	i.Ends(i.Start(pipeline), api.RunSucceeded)
	worker.Stop()
	return worker.Steps()
}

// Crash runs a pipeline with a worker that gets SIGKILL at a step, calls meanwhile, and lets a new
// worker bring the run to success.
func (i *Installation) Crash(pipeline, step string, meanwhile func()) api.Run {
	i.t.Helper()
	victim := i.Worker(KillAt(step))
	id := i.Start(pipeline)
	require.Equal(i.t, -1, victim.Wait(), "the worker was not killed at %s", step)
	meanwhile()
	successor := i.Worker()
	defer successor.Stop()
	return i.Ends(id, api.RunSucceeded)
}

// Replace runs a pipeline with a worker that freezes at a step, and lets another bring the run to
// success. After meanwhile, which can start more runs, the first wakes and does what it can.
func (i *Installation) Replace(pipeline, step string, meanwhile func()) api.Run {
	i.t.Helper()
	sleeper := i.Worker(PauseAt(step))
	id := i.Start(pipeline)
	sleeper.AwaitStep(step)
	successor := i.Worker()
	run := i.Ends(id, api.RunSucceeded)
	meanwhile()
	successor.Stop()
	sleeper.Wake()
	sleeper.AwaitStep("run.ended")
	sleeper.Stop()
	require.Equal(i.t, run, i.Ends(id, api.RunSucceeded), "the replaced worker changed the run")
	return run
}
