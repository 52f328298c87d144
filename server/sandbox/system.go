// Package sandbox simulates an SAP BW system, quirks included. A [System] is an [rfc.Backend], so
// any transport's server can stand in front of it. See docs/sandbox.md.
package sandbox

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/changelog"
	"github.com/spile-hq/spile/server/sandbox/churn"
	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sandbox/plain"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// System is one simulated system. It is safe for concurrent use, and may be changed while it serves.
type System struct {
	options Options
	company *content.Company
	time    *clock
	odata   *hub.Hub
	chains  *chains.Scheduler
	openHub *openhub.Hub
	plain   *plain.Adapter
	// steps names the file in which the churn's steps are noted, if any.
	steps       string
	requests    chainMemory
	churn       *churn.Churn
	activations map[string]*changelog.Log
	receivers   receivers

	mu          sync.Mutex
	functions   map[string]function
	types       map[string]*abap.Type
	faults      []*injected
	hooks       []func(Call)
	denied      map[authorisation]bool
	accounts    map[string]*account
	counters    Counters
	activeCalls int
	connections map[net.Conn]bool
	shuffles    uint64
}

// Handler is the code of a function. It fails as an [rfc.Handler] does.
type Handler func(ctx context.Context, session *Session, input abap.Struct) (rfc.Reply, error)

type function struct {
	*rfc.Function
	group   string
	handler Handler
}

// New builds a system. It listens nowhere until [System.Serve] is called.
func New(options Options) (*System, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	company, err := content.New(content.Options{
		Client: Client, ClassicDSOs: options.Profile == BW75,
		Seed: options.Seed, Rows: options.Rows, Scale: options.Scale, Catalogue: options.Catalogue,
	})
	if err != nil {
		return nil, err
	}
	s := &System{
		options: options, company: company, time: &clock{source: options.Now, zone: options.Zone},
		accounts:  map[string]*account{},
		functions: map[string]function{}, types: map[string]*abap.Type{},
		denied: map[authorisation]bool{}, connections: map[net.Conn]bool{},
	}
	s.plain = plain.New()
	s.AddUser(options.User, options.Password)
	s.ResetCounters()
	if err := s.startChains(); err != nil {
		return nil, err
	}
	s.registerTests()
	s.registerMetadata()
	s.registerReaders()
	s.registerTransactions()
	s.registerQueries()
	s.registerInfoObjects()
	s.registerProviders()
	if options.Profile == BW75 {
		s.registerClassicDSOs()
	}
	numbers := &changelog.Numbers{Now: s.Now}
	s.startChanges(numbers)
	if err := s.startReceivers(numbers); err != nil {
		return nil, err
	}
	if err := s.startOpenHub(); err != nil {
		return nil, err
	}
	return s, s.publishServices()
}

// Options returns the system's options, with the defaults filled in.
func (s *System) Options() Options { return s.options }

// Company returns the system's content: its tables, DSOs and InfoObjects.
func (s *System) Company() *content.Company { return s.company }

// Register adds a function to a function group, or replaces the one of that name. The function and
// its types, whose structures must have names, appear in the dictionary. [ddic.Function] declares one briefly.
func (s *System) Register(group string, declared *rfc.Function, handler Handler) {
	if slices.Contains(s.options.Without, declared.Name) {
		return
	}
	if err := s.company.ListFunction(declared.Name, group, declared.Text); err != nil {
		panic("sandbox: " + err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.functions[declared.Name] = function{declared, group, handler}
	for _, parameter := range declared.Parameters {
		s.addType(parameter.Type)
	}
}

func (s *System) addType(t *abap.Type) {
	name := ddic.NameOf(t)
	if name == "" {
		panic("sandbox: a structure in a function's interface needs a name")
	}
	s.types[name] = t
	if t.Row != nil {
		s.addType(t.Row)
	}
	for _, field := range t.Fields {
		if field.Type.Kind == abap.Structure || field.Type.Kind == abap.TableOf {
			s.addType(field.Type)
		}
	}
}

func (s *System) function(name string) (function, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, ok := s.functions[name]
	return f, ok
}

// Table returns a table or view, or nil. Through it a test sees the true values and changes rows.
func (s *System) Table(name string) *database.Table { return s.company.Table(name) }

// BusinessValues is [content.Company.BusinessValues]: a table's rows with their true amounts.
func (s *System) BusinessValues(name string) ([][]string, error) {
	return s.company.BusinessValues(name)
}

// AddTable creates a table with the given rows, and lists it in the dictionary. Its fields are
// written as for [ddic.Structure]: "*MANDT CLNT; *ID NUMC(4); AMOUNT CURR(13,2) @WAERS; WAERS CUKY".
func (s *System) AddTable(name, fields string, rows ...[]string) (*database.Table, error) {
	table := database.New(ddic.Structure(name, fields), "Table "+name, nil)
	if err := table.Put(rows...); err != nil {
		return nil, fmt.Errorf("add a table: %w", err)
	}
	return table, s.company.Add(table)
}

// dictionaryType returns the named table, structure, table type or data element, or nil.
func (s *System) dictionaryType(name string) *abap.Type {
	if table := s.Table(name); table != nil {
		return table.Type
	}
	s.mu.Lock()
	t := s.types[name]
	s.mu.Unlock()
	if t == nil {
		return s.company.DataElement(name)
	}
	return t
}

func answer(output abap.Struct) (rfc.Reply, error) { return rfc.Reply{Output: output}, nil }

func raise(exception string) (rfc.Reply, error) {
	return rfc.Reply{}, &rfc.Error{Failure: rfc.Exception, Key: exception}
}
