package sandbox

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// The Open Hub destinations that process chains fill. SalesHub is a third-party destination in BW 7.5,
// and a table in BW/4HANA. LedgerHub is a table that keeps its earlier requests.
const (
	SalesHub       = "ZOH_SALES"
	SalesHubChain  = "ZPC_OH_SALES"
	LedgerHub      = "ZOH_LEDGER"
	LedgerHubChain = "ZPC_OH_LEDGER"
)

// The size of the requests that the sandbox makes by itself.
const (
	hubRequestRows = 120
	hubPackageRows = 30
)

// OpenHub returns the system's Open Hub destinations.
func (s *System) OpenHub() *openhub.Hub { return s.openHub }

func (s *System) startOpenHub() (err error) {
	if s.openHub, err = openhub.New(s.company, s.Now, s.options.Profile == BW4); err != nil {
		return err
	}
	for _, module := range s.openHub.Modules() {
		s.Register("RSB3RD", module.Function, func(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
			return module.Run(input), nil
		})
	}
	sales := openhub.Design{Name: SalesHub, Text: "Billing items for the data lake", Type: openhub.ThirdParty, Chain: SalesHubChain}
	if s.options.Profile == BW4 {
		sales.Type = openhub.Table
	}
	for _, d := range []struct {
		openhub.Design
		dso      string
		requests int
	}{
		{sales, "ZBILLING", 0},
		{openhub.Design{Name: LedgerHub, Text: "Ledger items for regulatory reporting", Type: openhub.Table, Appends: true, Chain: LedgerHubChain}, "ZGLITEMS", 2},
		{openhub.Design{Name: "ZOH_CREDIT", Text: "Credit limits for the risk system", Type: openhub.Table, SemanticKey: true}, "ZCREDIT", 1},
		{openhub.Design{Name: "ZOH_TAXFILE", Text: "Tax items as a file", Type: openhub.File}, "ZTAX", 0},
	} {
		d.Fields = slices.DeleteFunc(slices.Clone(s.Table(s.company.DSO(d.dso).Content).Type.Fields), isRecordMode)
		destination, err := s.openHub.Add(d.Design)
		for i := 0; err == nil && i < d.requests; i++ {
			_, err = s.transfer(d.dso, destination)
		}
		if err != nil {
			return err
		}
		if d.Chain != "" {
			s.defineHubChain(d.Chain, d.Text, d.dso, destination)
		}
	}
	return nil
}

func isRecordMode(field abap.Field) bool { return field.Name == "RECORDMODE" }

// transfer is a DTP that copies the next rows of a DSO into a destination, and starts over at its end.
func (s *System) transfer(dso string, to *openhub.Destination) (*openhub.Request, error) {
	source := s.Table(s.company.DSO(dso).Content)
	mode, first := slices.IndexFunc(source.Type.Fields, isRecordMode), len(to.Requests())*hubRequestRows
	rows := make([][]string, min(hubRequestRows, source.Len()))
	for i := range rows {
		rows[i] = slices.Delete(source.Row((first+i)%source.Len()), mode, mode+1)
	}
	return to.Load(rows, hubPackageRows)
}
