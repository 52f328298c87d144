package pushing

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/changelog"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sap/abap"
)

// Path is where the interface is mounted.
const Path = "/sap/bw4/v1/push/dataStores/"

// The kinds of request, by which faults choose them and counters count them.
const (
	CallDescribe = "push:describe"
	CallToken    = "push:token"
	CallOpen     = "push:open"
	CallSend     = "push:send"
	CallClose    = "push:close"
)

const maxBody = 64 << 20

// Handler serves the write interface of the stores, which are given by name.
func Handler(gateway *hub.Hub, stores map[string]*Store) http.Handler {
	mux := http.NewServeMux()
	route := func(method, path, kind string, work func(s *Store, w http.ResponseWriter, r *http.Request, user string) (int, string, error)) {
		mux.HandleFunc(method+" "+Path+"{name}"+path, func(w http.ResponseWriter, r *http.Request) {
			name := strings.ToUpper(r.PathValue("name"))
			gateway.ServeGuarded(w, r, kind, name, func(user string) (int, string) {
				s := stores[name]
				if s == nil {
					return http.StatusNotFound, problem(fmt.Errorf("DataStore object %s does not exist or has no write interface", name))
				}
				s.mu.Lock()
				defer s.mu.Unlock()
				status, body, err := work(s, w, r, user)
				if err != nil {
					return http.StatusBadRequest, problem(err)
				}
				return status, body
			})
		})
	}
	route(http.MethodGet, "", CallDescribe, (*Store).serveStructure)
	route(http.MethodGet, "/requests", CallToken, func(*Store, http.ResponseWriter, *http.Request, string) (int, string, error) {
		return http.StatusOK, "[]", nil
	})
	route(http.MethodPost, "/requests", CallOpen, (*Store).serveOpen)
	route(http.MethodPost, "/dataSend", CallSend, (*Store).serveData)
	route(http.MethodPost, "/requests/{request}/close", CallClose, (*Store).serveClose)
	return mux
}

// problem is the sandbox's own shape of an error, since SAP's is not known.
func problem(err error) string {
	text, _ := json.Marshal(map[string]string{"message": err.Error()}) // It holds only text.
	return string(text)
}

func (s *Store) serveStructure(http.ResponseWriter, *http.Request, string) (int, string, error) {
	example := map[string]string{}
	for _, field := range s.inbound.Type.Fields[technicalKey:] {
		example[field.Name] = ""
	}
	text, err := json.Marshal([]map[string]string{example})
	return http.StatusOK, string(text), err
}

func (s *Store) serveOpen(w http.ResponseWriter, _ *http.Request, user string) (int, string, error) {
	opened, err := s.open(user)
	w.Header().Set("Content-Location", opened.tsn)
	return http.StatusCreated, "", err
}

func (s *Store) serveClose(_ http.ResponseWriter, r *http.Request, _ string) (int, string, error) {
	closing, err := s.running(r.PathValue("request"))
	if err != nil {
		return 0, "", err
	}
	return http.StatusNoContent, "", s.list(closing, changelog.Good)
}

// serveData makes a request of its own for a call that names none.
func (s *Store) serveData(w http.ResponseWriter, r *http.Request, user string) (int, string, error) {
	rows, err := s.readRows(w, r)
	if err != nil {
		return 0, "", err
	}
	query := r.URL.Query()
	if tsn := query.Get("request"); tsn == "" || tsn == "MESSAGING" {
		own, err := s.open(user)
		return http.StatusNoContent, "", errors.Join(err, s.add(own, 1, rows), s.list(own, changelog.Good))
	}
	open, err := s.running(query.Get("request"))
	if err != nil {
		return 0, "", err
	}
	number, err := strconv.Atoi(query.Get("datapid"))
	if err != nil || number < 1 {
		return 0, "", errors.New("datapid must be a number from 1")
	}
	return http.StatusNoContent, "", s.add(open, number, rows)
}

// readRows passes over a name that is no field, as ABAP's JSON readers do.
func (s *Store) readRows(w http.ResponseWriter, r *http.Request) ([][]string, error) {
	var records []map[string]json.RawMessage
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&records); err != nil {
		return nil, fmt.Errorf("the body is no array of records: %w", err)
	}
	fields, rows := s.inbound.Type.Fields, make([][]string, len(records))
	for n, record := range records {
		rows[n] = make([]string, len(fields))
		for i := technicalKey; i < len(fields); i++ {
			raw := record[fields[i].Name]
			switch kind := fields[i].Type.Kind; {
			case raw == nil:
			case raw[0] == '"' && kind != abap.Int4:
				_ = json.Unmarshal(raw, &rows[n][i]) // It has been read as a string once.
			case raw[0] == '-' || raw[0] >= '0' && raw[0] <= '9':
				rows[n][i] = string(raw)
			default:
				return nil, fmt.Errorf("record %d: %s is no value for %s", n+1, raw, fields[i].Name)
			}
		}
	}
	return rows, nil
}
