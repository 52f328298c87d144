//go:build bench

package queue

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/interop/spiletest"
)

const (
	people = 50
	// Of every five people, two are admins. The others are editors of one system and two folders.
	adminsInFive = 2
	// watchers leave the overview open. The others stay on each page for half a second to one and a half.
	watchers       = 10
	browsingMillis = 35_000
	pageLimit      = 100 * time.Millisecond
)

// page is an address, and a text without which the reply is not the page that was meant.
type page struct{ name, path, shows string }

var overview = page{"overview", "/", "Recent runs"}

// pagesOf lists those that call no SAP system, for somebody who works on the system of a number.
func pagesOf(admin bool, system int) []page {
	connection, pipeline := fmt.Sprint("sap", system), fmt.Sprintf("p%04d", system)
	running := fmt.Sprint("/runs/", contest.Scaled(1_000_000)+1+system)
	pages := []page{
		overview,
		{"flows", "/flows", "Destinations"},
		{"catalogue", "/catalogue", "results"},
		{"catalogue of one system", "/catalogue?kind=table&connection=" + connection, "table%3A"},
		{"search for a common word", "/catalogue?q=sales", "Sales"},
		{"search for three common words", "/catalogue?q=bank+tax+ledger", "results"},
		{"search for a rare word", "/catalogue?q=_1F3A", "results"},
		{"search whose matches sort last", "/catalogue?q=kundeneigen", "results"},
		{"search for two common letters", "/catalogue?q=er", "table%3A"},
		{"search for two letters that nothing has", "/catalogue?q=q9", "results"},
		{"connections", "/connections", connection},
		{"a connection", "/connections/" + connection, pipeline},
		{"pipelines", "/pipelines", pipeline},
		{"a pipeline", "/pipelines/" + pipeline, running},
		{"pipeline form", "/pipelines/" + pipeline + "/edit", "GJAHR"},
		{"runs", "/runs", running},
		{"failed runs", "/runs?status=failed", "Runs"},
		{"a run with a long log", running, "Read page 10000"},
	}
	if !admin {
		return pages
	}
	return append(pages, []page{
		{"catalogue folder", "/catalogue?connection=sap1&kind=dso&folder=SUB7", "dso%3A"},
		{"workers", "/workers", "Workers"},
		{"alerts", "/alerts", "Alerts"},
		{"tokens", "/tokens", "person"},
		{"audit log", "/audit", "session.open"},
		{"audit search by actor", "/audit?actor=person7&action=run", "run.end"},
		{"audit search for a common word", "/audit?text=succeeded", "run.end"},
		{"audit search for a rare word", "/audit?text=4711", "run.end"},
	}...)
}

// browser is a person's session.
type browser struct {
	http.Client
	base string
}

func signIn(t *testing.T, server installation, name string, access api.Access) *browser {
	token, err := server.CreateToken(t.Context(), api.TokenInput{Name: name, Access: access})
	require.NoError(t, err)
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	b := &browser{http.Client{Jar: jar, Transport: &http.Transport{}}, server.process.URL()}
	t.Cleanup(b.CloseIdleConnections)
	reply, err := b.PostForm(server.process.URL()+auth.SignInPath, url.Values{"token": {token.Secret}})
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	require.Equal(t, http.StatusOK, reply.StatusCode)
	return b
}

var pollTrigger = regexp.MustCompile(`^\d+ms`)

// open returns how long a page took, and after what time it asks to be fetched again, or 0.
func (b *browser) open(p page) (took, poll time.Duration, err error) {
	start := time.Now()
	reply, err := b.Get(b.base + p.path)
	if err != nil {
		return 0, 0, err
	}
	defer reply.Body.Close()
	var body strings.Builder
	if _, err = io.Copy(&body, reply.Body); err != nil {
		return 0, 0, err
	}
	took = time.Since(start)
	if reply.StatusCode != http.StatusOK || !strings.Contains(body.String(), p.shows) {
		return 0, 0, fmt.Errorf("%s answered %s, and should have shown %q", p.path, reply.Status, p.shows)
	}
	if _, trigger, live := strings.Cut(body.String(), `hx-trigger="every `); live {
		poll, err = time.ParseDuration(pollTrigger.FindString(trigger))
	}
	return took, poll, err
}

// stay opens a page and polls it as the browser would, until the person has had enough of it.
func (b *browser) stay(p page, length time.Duration, note func(page, time.Duration)) error {
	for {
		took, poll, err := b.open(p)
		if err != nil {
			return err
		}
		note(p, took)
		if poll == 0 || poll > length {
			time.Sleep(length)
			return nil
		}
		time.Sleep(poll)
		length -= poll
	}
}

func measurePages(t *testing.T, server installation) {
	var mu sync.Mutex
	times := map[string][]time.Duration{}
	note := func(p page, took time.Duration) {
		mu.Lock()
		defer mu.Unlock()
		times[p.name] = append(times[p.name], took)
	}
	length := time.Duration(contest.Scaled(browsingMillis)) * time.Millisecond
	var visits []func() error
	for person := range people {
		admin, system := person%5 < adminsInFive, person/5
		access := api.Access{Role: api.Admin}
		if !admin {
			access = api.Access{Connections: map[string]api.Role{fmt.Sprint("sap", system): api.Editor, "lake0": api.Editor, "lake1": api.Editor}}
		}
		b, pages := signIn(t, server, fmt.Sprint("person", person), access), pagesOf(admin, system)
		random := rand.New(rand.NewPCG(1, uint64(person)))
		random.Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
		visits = append(visits, func() (err error) {
			time.Sleep(time.Duration(random.Int64N(int64(time.Second))))
			if person < watchers {
				return b.stay(overview, length, note)
			}
			for click, start := 0, time.Now(); err == nil && time.Since(start) < length; click++ {
				err = b.stay(pages[click%len(pages)], time.Second/2+time.Duration(random.Int64N(int64(time.Second))), note)
			}
			return err
		})
	}
	before, _ := server.process.Usage()
	var browsing sync.WaitGroup
	for _, visit := range visits {
		browsing.Go(func() { assert.NoError(t, visit()) })
	}
	browsing.Wait()
	after, _ := server.process.Usage()
	requests := 0
	for _, name := range slices.Sorted(maps.Keys(times)) {
		requests += len(times[name])
		reportP95(t, fmt.Sprintf("%d people: %s", people, name), times[name], pageLimit, contest.NoSimulator)
	}
	t.Logf("%.0f requests a second, each with %s of CPU time outside Postgres", float64(requests)/length.Seconds(), (after-before)/time.Duration(requests))
}

// measureAlone times what is too rare to be part of people's browsing.
func measureAlone(t *testing.T, server installation) {
	b := signIn(t, server, "alone", api.Access{Role: api.Admin})
	reportP95(t, "Audit search for two letters that nothing has", repeat(t, 3, func() (time.Duration, error) {
		took, _, err := b.open(page{path: "/audit?text=q9", shows: "Audit"})
		return took, err
	}), 0, contest.NoSimulator)
	reportP95(t, "Scrape of the metrics", repeat(t, 20, timed(func() error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.process.URL()+"/metrics", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+spiletest.Token)
		reply, err := b.Do(request)
		require.NoError(t, err)
		defer reply.Body.Close()
		text, err := io.ReadAll(reply.Body)
		require.Contains(t, string(text), `last_success_timestamp_seconds{pipeline="p0999"}`)
		return err
	})), 0, contest.NoSimulator)
}
