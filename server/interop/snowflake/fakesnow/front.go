//go:build interop || bench

package fakesnow

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	readerUser = "READER"
	queryPath  = "/queries/v1/query-request"
)

// Front stands before fakesnow, and adds what that lacks: passwords, locks, and ways to fail.
type Front struct {
	t  testing.TB
	mu sync.Mutex
	// sessions holds the authorization of each of Spile's, and holder that of the one in a transaction.
	sessions map[string]bool
	holder   string
	logons   int
	// refused and doomed are how statements start that meet a fault.
	refused, doomed string
	loss            *loss
	// UploadDelay, if set before the first request, says how long a file of a given size takes to arrive.
	UploadDelay func(size int) time.Duration
	// Delay, if set between requests, can hold a statement up. What it returns is called once that is answered.
	Delay func(statement string) (answered func())
}

type loss struct{ applied, armed bool }

// Logons returns how many Spile has attempted.
func (f *Front) Logons() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.logons
}

// Sessions returns how many have begun a transaction and not logged off.
func (f *Front) Sessions() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.sessions)
}

// Refuse answers statements that start in a given way with the error of a missing right.
func (f *Front) Refuse(start string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refused = start
}

// LoseNextCommit ends all sessions at the COMMIT of the next load, after or before it is applied.
func (f *Front) LoseNextCommit(applied bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.loss = &loss{applied: applied}
}

// LossPending reports whether LoseNextCommit is still waiting.
func (f *Front) LossPending() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.loss != nil
}

// EndSessions is an outage that no session survives.
func (f *Front) EndSessions() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.endSessions()
}

func (f *Front) endSessions() {
	for session := range f.sessions {
		f.run(session, "ROLLBACK")
		f.send(http.MethodPost, "/session?delete=true", "", session, nil)
	}
	clear(f.sessions)
	f.holder = ""
}

// AbortBefore aborts the open transaction before the next statement that starts in a given way.
func (f *Front) AbortBefore(start string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.doomed = start
}

// abortHolder is what Snowflake does, after five minutes, to an idle transaction that blocks another.
// Its session has AUTOCOMMIT off, so whatever it sends next starts a new one.
func (f *Front) abortHolder() {
	if f.holder != "" {
		f.run(f.holder, "ROLLBACK")
		f.run(f.holder, "BEGIN")
	}
	f.holder = ""
}

func (f *Front) run(session, statement string) {
	f.send(http.MethodPost, queryPath, "", session, fmt.Appendf(nil, `{"sqlText":%q}`, statement))
}

// send keeps the host, from which fakesnow makes the addresses for uploads.
func (f *Front) send(method, path, host, session string, body []byte) (int, []byte) {
	server.turn.Lock()
	defer server.turn.Unlock()
	request, err := http.NewRequestWithContext(context.Background(), method, fmt.Sprintf("http://127.0.0.1:%d%s", server.port, path), bytes.NewReader(body))
	if err != nil {
		return http.StatusBadRequest, nil
	}
	request.Host, request.Close = host, true
	request.Header.Set("Authorization", session)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return http.StatusBadGateway, nil
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	if response.StatusCode == http.StatusInternalServerError {
		f.t.Errorf("fakesnow failed: %s", reply)
	}
	return response.StatusCode, reply
}

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	if r.Method == http.MethodPut && f.UploadDelay != nil {
		time.Sleep(f.UploadDelay(len(body)))
	}
	var request struct {
		SQLText string
		Data    struct {
			User     string `json:"LOGIN_NAME"`
			Password string
		}
	}
	_ = json.Unmarshal(body, &request) // An upload is no JSON.
	if f.Delay != nil {
		defer f.Delay(request.SQLText)()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	session, statement := r.Header.Get("Authorization"), request.SQLText
	if code := f.refusal(request.Data.User, request.Data.Password, statement); code != "" {
		_, _ = fmt.Fprintf(w, `{"success":false,"code":%q,"message":"Refused.","data":{}}`, code)
		return
	}
	// fakesnow has no search path, and looks only in the current schema.
	if strings.HasPrefix(statement, "ALTER SESSION SET SEARCH_PATH") {
		_, _ = io.WriteString(w, `{"success":true,"data":{}}`)
		return
	}
	f.track(r.URL.Path, session, statement)
	lost := statement == "COMMIT" && f.loss != nil && f.loss.armed
	if lost && f.loss.applied {
		f.run(session, statement)
	}
	if lost {
		f.loss = nil
		f.endSessions()
		panic(http.ErrAbortHandler)
	}
	status, reply := f.send(r.Method, r.URL.RequestURI(), r.Host, session, body)
	w.WriteHeader(status)
	_, _ = w.Write(reply)
}

func (f *Front) refusal(user, password, statement string) (code string) {
	if user != "" && user != readerUser {
		if f.logons++; password != Password {
			return "390100"
		}
	}
	if f.refused != "" && strings.HasPrefix(statement, f.refused) {
		return "003001"
	}
	return ""
}

func (f *Front) track(path, session, statement string) {
	if f.doomed != "" && strings.HasPrefix(statement, f.doomed) {
		f.doomed = ""
		f.abortHolder()
	}
	switch {
	case statement == "BEGIN":
		f.abortHolder()
		f.sessions[session], f.holder = true, session
	case path == "/session":
		f.run(session, "ROLLBACK")
		delete(f.sessions, session)
		fallthrough
	case statement == "COMMIT", statement == "ROLLBACK":
		if f.holder == session {
			f.holder = ""
		}
	case f.loss != nil && strings.Contains(statement, "SET STATE"):
		f.loss.armed = true
	}
}
