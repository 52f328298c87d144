package sandbox

import (
	"context"
	"errors"
	"time"

	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Chains returns the system's process chains and background events.
func (s *System) Chains() *chains.Scheduler { return s.chains }

func (s *System) startChains() (err error) {
	if s.chains, err = chains.New(s.company, s.Now); err != nil {
		return err
	}
	for _, f := range s.chains.Functions(matches) {
		s.Register(f.Group, f.Function, func(_ context.Context, _ *Session, input abap.Struct) (rfc.Reply, error) {
			output, err := f.Call(input)
			return rfc.Reply{Output: output}, err
		})
	}
	s.chains.Define(chains.Chain{Name: "ZMASTER_DATA", Text: "Load master data", Processes: []chains.Process{
		chains.Pause("DTP_LOAD", "DTP_CUSTOMER_ATTR", time.Second), chains.Pause("DTP_LOAD", "DTP_MATERIAL_ATTR", time.Second),
	}})
	s.chains.Define(chains.Chain{Name: "ZRATES", Text: "Load exchange rates (ends red)", Processes: []chains.Process{
		{Type: "ABAP", Variant: "ZRATES_IMPORT", Run: func(context.Context, *chains.Step) error {
			return errors.New("the file of today's exchange rates has not arrived")
		}},
		chains.Pause("DTP_LOAD", "DTP_RATES", time.Second),
	}})
	s.chains.Define(chains.Chain{Name: "ZCLEAN_UP", Text: "Clean up after an export", Event: "Z_EXPORT_DONE", Processes: []chains.Process{
		chains.Pause("ABAP", "ZCLEAN_UP_LOGS", time.Second),
	}})
	return nil
}
