// Package pushing simulates BW/4HANA's write interface: requests into an aDSO's inbound table, and
// their activation.
package pushing

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spile-hq/spile/server/sandbox/changelog"
	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
)

// Moved is the status of a load request that has been activated. The others are those of [changelog].
const Moved = "M"

// technicalKey counts the inbound table's leading columns: request, package and record.
const technicalKey = 3

// Store is an aDSO whose write interface is switched on. It is safe for concurrent use.
type Store struct {
	dso     *content.DSO
	company *content.Company
	inbound *database.Table
	numbers *changelog.Numbers
	// log is nil unless the aDSO activates.
	log *changelog.Log

	mu       sync.Mutex
	requests []*request
}

type request struct {
	tsn, user, status string
	packages          []int
	rows              [][]string
}

// Request is a load request as an administrator sees it.
type Request struct {
	TSN, Status string
	Records     int
}

// NewStore switches the write interface on for an aDSO that has an inbound table.
func NewStore(company *content.Company, dso *content.DSO, numbers *changelog.Numbers, log *changelog.Log) *Store {
	return &Store{dso: dso, company: company, inbound: company.Table(dso.Content[:len(dso.Content)-1] + "1"), numbers: numbers, log: log}
}

// Requests returns the load requests, oldest first.
func (s *Store) Requests() (listed []Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		listed = append(listed, Request{r.tsn, r.status, len(r.rows)})
	}
	return listed
}

// Delete deletes a request that is not activated, as an administrator can.
func (s *Store) Delete(tsn string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.find(tsn)
	if r == nil || r.status == Moved {
		return fmt.Errorf("request %s is not in the inbound table", tsn)
	}
	return errors.Join(s.inbound.Delete(r.rows...), s.list(r, changelog.Deleted))
}

func (s *Store) find(tsn string) *request {
	if at := slices.IndexFunc(s.requests, func(r *request) bool { return r.tsn == tsn }); at >= 0 {
		return s.requests[at]
	}
	return nil
}

func (s *Store) list(r *request, status string) error {
	r.status = status
	changed := s.numbers.Now().UTC().Format("20060102150405") + "000000000"
	return s.company.Table("RSPMREQUEST").Put([]string{r.tsn, "AQ", "ADSO", s.dso.Name, status, strconv.Itoa(len(r.rows)), changed, r.user})
}

func (s *Store) open(user string) (*request, error) {
	r := &request{tsn: s.numbers.Next(), user: user}
	s.requests = append(s.requests, r)
	return r, s.list(r, changelog.Running)
}

func (s *Store) running(tsn string) (*request, error) {
	if r := s.find(tsn); r != nil && r.status == changelog.Running {
		return r, nil
	}
	return nil, fmt.Errorf("request %s of DataStore object %s is not open", tsn, s.dso.Name)
}

// add takes a package whole or not at all. Its rows lack the technical key.
func (s *Store) add(r *request, number int, rows [][]string) error {
	if slices.Contains(r.packages, number) {
		return fmt.Errorf("request %s has a data package %d already", r.tsn, number)
	}
	for i, row := range rows {
		row[0], row[1], row[2] = r.tsn, strconv.Itoa(number), strconv.Itoa(i+1)
		var err error
		if rows[i], err = s.inbound.Normalise(row); err != nil {
			return fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	if err := s.inbound.Put(rows...); err != nil {
		return err
	}
	r.packages, r.rows = append(r.packages, number), append(r.rows, rows...)
	return s.list(r, r.status)
}

// Activate moves the closed requests to the active table, all or none. It stops short of one that is still open.
func (s *Store) Activate() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var due []*request
	for _, r := range s.requests {
		if r.status == changelog.Running {
			break
		}
		if r.status != changelog.Good {
			continue
		}
		if err := s.checkCharacters(r); err != nil {
			return err
		}
		due = append(due, r)
	}
	if len(due) == 0 {
		return nil
	}
	defer s.log.Begin().Finish()
	err := s.apply(due)
	for _, r := range due {
		err = errors.Join(err, s.inbound.Delete(r.rows...), s.list(r, Moved))
	}
	return err
}

// apply lets the last image of each key decide.
func (s *Store) apply(due []*request) error {
	active := s.company.Table(s.dso.Content)
	mode, last := active.Type.FieldIndex("RECORDMODE"), map[string]int{}
	var images, kept, deleted [][]string
	keyOf := func(image []string) string { return strings.Join(image[:active.KeyLen()], "\x00") }
	for _, r := range due {
		for _, row := range r.rows {
			if image := slices.Clone(row[technicalKey:]); image[mode] != "X" {
				last[keyOf(image)], images = len(images), append(images, image)
			}
		}
	}
	for i, image := range images {
		switch {
		case last[keyOf(image)] != i:
		case image[mode] == "D" || image[mode] == "R":
			deleted = append(deleted, image)
		default:
			image[mode] = ""
			kept = append(kept, image)
		}
	}
	return errors.Join(active.Delete(deleted...), active.Put(kept...))
}

const standardCharacters = ` !"%&'()*+,-./:;<=>?_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ`

func (s *Store) checkCharacters(r *request) error {
	permitted := standardCharacters
	for row := range s.company.Table("RSALLOWEDCHAR").All() {
		permitted += row[1]
	}
	for i, field := range s.dso.Fields {
		if field.Type != "CHA" {
			continue
		}
		forbidden := func(c rune) bool { return c < ' ' || !field.TakesLowerCase() && !strings.ContainsRune(permitted, c) }
		for _, row := range r.rows {
			if value := row[technicalKey+i]; value == "#" || strings.HasPrefix(value, "!") || strings.ContainsFunc(value, forbidden) {
				return fmt.Errorf("value %q of characteristic %s contains invalid characters (request %s, record %s)", value, field.Name, r.tsn, row[2])
			}
		}
	}
	return nil
}
