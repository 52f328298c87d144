package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store/storetest"
)

// launched is a server command that has printed its welcome.
type launched struct {
	url string
	// says holds the lines of the welcome by their label.
	says map[string]string
	// stop returns the log.
	stop func() string
}

func launch(t *testing.T, args ...string) launched {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	read, write := io.Pipe()
	var log strings.Builder
	status := make(chan int, 1)
	go func() {
		defer write.Close()
		status <- execute(ctx, append(args, "--listen", "127.0.0.1:0"), streams{nil, write, &log})
	}()
	l := launched{says: map[string]string{}, stop: sync.OnceValue(func() string {
		cancel()
		require.Zero(t, <-status, log.String())
		return log.String()
	})}
	t.Cleanup(func() { l.stop() })
	for lines := bufio.NewScanner(read); l.says["Files"] == ""; {
		require.True(t, lines.Scan(), "the command ended without a welcome")
		if address, ok := strings.CutPrefix(lines.Text(), "Spile is running at "); ok {
			l.url = address
		} else if label, value, ok := strings.Cut(lines.Text(), ":"); ok {
			l.says[strings.TrimSpace(label)] = strings.TrimSpace(value)
		}
	}
	// The command would block on whatever else it prints.
	go func() { _, _ = io.Copy(io.Discard, read) }()
	return l
}

func (l launched) client(t *testing.T, token string) *api.Client {
	t.Helper()
	client, err := api.NewClient(l.url, token)
	require.NoError(t, err)
	return client
}

func TestTheDemoKeepsItsDataAndFindsItsSandboxAgain(t *testing.T) {
	t.Parallel()
	ctx, data := t.Context(), t.TempDir()
	first := launch(t, "demo", "--data-dir", data)
	require.Contains(t, first.says["Sign in"], first.url+"/sign-in?code=")
	token := first.says["API token"]
	client := first.client(t, token)
	require.NoError(t, client.DeletePipeline(ctx, "sales"))
	connection, err := client.Connection(ctx, sandboxConnection)
	require.NoError(t, err)
	require.NotContains(t, first.stop(), token)

	// Something else has taken the sandbox's port in the meantime.
	address, err := url.Parse(connection.URL)
	require.NoError(t, err)
	squatter, err := net.Listen("tcp", address.Host)
	require.NoError(t, err)
	defer squatter.Close()

	second := launch(t, "demo", "--data-dir", data)
	require.Equal(t, token, second.says["API token"])
	client = second.client(t, token)
	_, err = client.Pipeline(ctx, "sales")
	require.ErrorContains(t, err, "there is no pipeline", "a deleted sample stays deleted")
	pipelines, err := client.Pipelines(ctx, api.PipelineQuery{})
	require.NoError(t, err)
	require.NotEmpty(t, pipelines.Items)
	for _, sample := range pipelines.Items {
		subject := api.Subject{From: sample.Spec.From}
		preview, err := client.Preview(ctx, api.PreviewRequest{Subject: subject, Where: sample.Spec.Where, Limit: 1})
		require.NoError(t, err, sample.Name)
		require.Len(t, preview.Rows, 1, sample.Name)
	}
	back, err := client.StartRun(ctx, "orders-into-bw", "")
	require.NoError(t, err)
	back, err = client.Wait(ctx, back.ID, nil)
	require.NoError(t, err)
	require.Equal(t, api.RunSucceeded, back.Status, "%+v", back.Failure)
	require.Positive(t, back.Receipt.Written)
}

func TestServeKeepsItsFirstTokenOutOfItsOutput(t *testing.T) {
	t.Parallel()
	data, database := t.TempDir(), storetest.EmptyURL(t)
	first := launch(t, "serve", "--data-dir", data, "--database-url", database)
	file := filepath.Join(data, "admin-token")
	require.Equal(t, "the one in "+file, first.says["API token"])
	require.NotContains(t, first.says["Sign in"], "code=")
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())
	token, err := os.ReadFile(file)
	require.NoError(t, err)

	second := launch(t, "serve", "--data-dir", data, "--database-url", database, "--role", "web")
	tokens, err := second.client(t, string(token)).Tokens(t.Context(), api.Paging{})
	require.NoError(t, err)
	require.Len(t, tokens.Items, 1, "a further process makes no further token")
	require.NotContains(t, first.stop()+second.stop(), strings.TrimSpace(string(token)))
}
