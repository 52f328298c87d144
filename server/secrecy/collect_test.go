package secrecy_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// tap keeps every response, with its headers.
type tap struct {
	http.RoundTripper
	*evidence
}

func (t tap) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	head, _ := httputil.DumpResponse(reply, false) // Without the body it cannot fail.
	body, _ := io.ReadAll(reply.Body)              // What came before a stream broke off counts too.
	t.add("response "+request.Method+" "+request.URL.RequestURI(), append(head, body...))
	defer reply.Body.Close()
	read := *reply
	read.Body = io.NopCloser(strings.NewReader(string(body)))
	return &read, nil
}

// writer adds to one place.
type writer struct {
	*evidence
	place string
}

func (w writer) Write(text []byte) (int, error) {
	w.add(w.place, text)
	return len(text), nil
}

func (p *plant) get(client *http.Client, path, token string) string {
	request, err := http.NewRequestWithContext(p.Context(), http.MethodGet, p.URL+path, nil)
	require.NoError(p, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := client.Do(request)
	require.NoError(p, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(p, err)
	return string(body)
}

// walkAPI calls every GET operation of the server's own description, so that a new one is searched too.
func (p *plant) walkAPI(names []string, runs int64) {
	var spec struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(p, json.Unmarshal([]byte(p.get(p.Stranger(), "/api/openapi.json", p.Token)), &spec))
	require.NotEmpty(p, spec.Paths)
	parameter := regexp.MustCompile(`\{\w+\}`)
	for path, operations := range spec.Paths {
		values := names
		switch {
		case operations["get"] == nil:
			continue
		case !parameter.MatchString(path):
			values = names[:1]
		case strings.Contains(path, "{id}"):
			values = nil
			for id := range runs {
				values = append(values, fmt.Sprint(id+1))
			}
		}
		for _, value := range values {
			p.get(p.Client.HTTP, "/api/v1"+strings.TrimPrefix(parameter.ReplaceAllString(path, value), "/api/v1"), p.Token)
		}
	}
	p.get(p.Client.HTTP, "/metrics", p.Token)
}

var link = regexp.MustCompile(`(?:href|hx-get)="(/[^"#]*)`)

// walkConsole follows every link, with a few queries for each path.
func (p *plant) walkConsole(paths ...string) {
	const queriesEach = 3
	seen, visits := map[string]bool{}, map[string]int{}
	for ; len(paths) > 0; paths = paths[1:] {
		page, _, _ := strings.Cut(paths[0], "?")
		if seen[paths[0]] || visits[page] == queriesEach || strings.HasPrefix(page, "/static/") {
			continue
		}
		seen[paths[0]] = true
		visits[page]++
		for _, match := range link.FindAllStringSubmatch(p.get(p.browser, paths[0], ""), -1) {
			paths = append(paths, html.UnescapeString(match[1]))
		}
	}
}

// collectStored adds the server's log, every table of its database and every file in its data folder.
func (p *plant) collectStored() {
	p.add("server log", []byte(p.Log()))
	db, err := pgx.Connect(p.Context(), p.Config.DatabaseURL)
	require.NoError(p, err)
	defer db.Close(p.Context())
	texts := func(sql string) []string {
		rows, _ := db.Query(p.Context(), sql) // Collecting returns its error.
		values, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(p, err)
		return values
	}
	for _, table := range texts(`SELECT relid::regclass::text FROM pg_stat_user_tables WHERE NOT starts_with(schemaname, 'pg_temp')`) {
		p.add("table "+table, []byte(strings.Join(texts(`SELECT whole::text FROM `+table+` whole`), "\n")))
	}
	require.NoError(p, filepath.WalkDir(p.Config.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // The server is still at work.
		}
		p.add("file "+strings.TrimPrefix(path, p.Config.DataDir), content)
		return err
	}))
}
