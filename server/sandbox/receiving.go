package sandbox

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/changelog"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/pushing"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// The objects that take rows from outside.
const (
	// WritableDSO is a standard aDSO that starts empty. On BW/4HANA it has the write interface, as have
	// ZSALES_JP, the data mart ZGLBAL and the inbound-only ZSTG_BANK.
	WritableDSO = "ZSTAGE_SO"
	// ActivationChain activates WritableDSO and ZSALES_JP.
	ActivationChain = "ZACTIVATE_PUSHED"
	// EventDataSource is a Web Service DataSource of BW 7.5.
	EventDataSource = "ZWS_EVENTS"
)

// receivers are fixed once the system is built.
type receivers struct {
	stores map[string]*pushing.Store
	events *DataSource
}

// WriteInterface returns an aDSO that has the write interface, or nil.
func (s *System) WriteInterface(dso string) *pushing.Store { return s.receivers.stores[dso] }

// Events returns [EventDataSource], or nil on BW/4HANA.
func (s *System) Events() *DataSource { return s.receivers.events }

func (s *System) startReceivers(numbers *changelog.Numbers) (err error) {
	if _, err := s.AddTable("RSALLOWEDCHAR", "*ALLOWKEY CHAR Key; ALLOWCHAR CHAR(72) Permitted characters", []string{"S", "ÄÖÜ"}); err != nil {
		return err
	}
	var units [][]string
	for _, unit := range []string{"%", "G", "H", "KG", "L", "M", "ST", "TO"} {
		units = append(units, []string{Client, unit})
	}
	if _, err := s.AddTable("T006", "*MANDT CLNT Client; *MSEHI UNIT ~CUNIT Unit of measure", units...); err != nil {
		return err
	}
	if s.options.Profile == BW75 {
		s.receivers.events, err = s.AddDataSource(EventDataSource, "/BIC/B0000471000", `EVENT_ID CHAR(20) Event; CUSTOMER CHAR(10) ~ALPHA Customer
			CALDAY DATS Calendar day; KIND CHAR(10) Kind of event; AMOUNT CURR(17,2) @CURRENCY Amount; CURRENCY CUKY Currency; RECORDMODE CHAR Update mode`)
		return err
	}
	s.receivers.stores = map[string]*pushing.Store{}
	chain := chains.Chain{Name: ActivationChain, Text: "Activate what was pushed"}
	for _, name := range []string{WritableDSO, "ZSALES_JP", "ZGLBAL", "ZSTG_BANK"} {
		store := pushing.NewStore(s.company, s.company.DSO(name), numbers, s.Activations(name))
		if s.receivers.stores[name] = store; s.Activations(name) != nil {
			chain.Processes = append(chain.Processes, chains.Process{Type: "ADSOACT", Variant: name,
				Run: func(context.Context, *chains.Step) error { return store.Activate() }})
		}
	}
	s.chains.Define(chain)
	return nil
}

// DataSource is a Web Service DataSource. Like BW's, it does not notice a repeat.
type DataSource struct {
	// Function is its generated module.
	Function string
	// PSA holds what has arrived, after the columns REQUEST, DATAPAKID, PARTNO and RECORD.
	PSA *database.Table

	mu                 sync.Mutex
	closed             bool
	requests, packages int
}

// AddDataSource adds a Web Service DataSource with an open request. Its fields are written as for [ddic.Structure].
func (s *System) AddDataSource(name, psa, fields string) (*DataSource, error) {
	table, err := s.AddTable(psa, "*REQUEST CHAR(30) Request; *DATAPAKID NUMC(6) Data package; *PARTNO INT4 Partition; *RECORD INT4 Record; "+fields)
	if err != nil {
		return nil, err
	}
	d := &DataSource{Function: "/BIC/CQ" + name + "00001000", PSA: table}
	row := ddic.Structure("/BIC/CQ"+name+"00001", fields)
	s.Register("/BIC/CQ"+name, ddic.Function(d.Function, "Web Service DataSource "+name, "T DATA "+row.Name+" Rows; X NO_OPEN_REQUEST", row),
		func(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
			return d.take(row, input.Rows("DATA"))
		})
	return d, nil
}

// SetRequestOpen closes the request that takes the rows, or opens a new one, as the daemon does.
func (d *DataSource) SetRequestOpen(open bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed, d.requests, d.packages = !open, d.requests+1, 0
}

func (d *DataSource) take(row *abap.Type, data []abap.Struct) (rfc.Reply, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return raise("NO_OPEN_REQUEST")
	}
	d.packages++
	rows := make([][]string, len(data))
	for i, record := range data {
		rows[i] = []string{fmt.Sprintf("REQU_%025d", d.requests), strconv.Itoa(d.packages), "0", strconv.Itoa(i + 1)}
		for _, field := range row.Fields {
			rows[i] = append(rows[i], record.Text(field.Name))
		}
	}
	return rfc.Reply{Output: abap.Struct{"DATA": ddic.Table(data)}}, d.PSA.Put(rows...)
}
