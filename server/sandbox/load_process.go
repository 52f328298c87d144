package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
)

// The calls of the ABAP program in docs/inbound.md, with the types of its variables.
var (
	startLoad = ddic.Function("Z_SPILE_PIPELINE_START", "",
		"I PIPELINE CHAR(63); I CALLER_KEY CHAR(32); E RUN_ID NUMC(19); E STATE CHAR(10); E RUN_MESSAGE CHAR(220)")
	askForLoad = ddic.Function("Z_SPILE_PIPELINE_RESULT", "",
		"I PIPELINE CHAR(63); I RUN_ID NUMC(19); E STATE CHAR(10); E RUN_MESSAGE CHAR(220)")
)

// The program's patience, at a pace that suits tests.
const (
	loadPollEvery = 100 * time.Millisecond
	loadFailures  = 100
)

// LoadProcess returns a process that does what the ABAP program in docs/inbound.md does. It starts a
// pipeline through a registered program and waits, and it ends red unless the run succeeds.
func (s *System) LoadProcess(programID, pipeline string) chains.Process {
	return chains.Process{Type: "ABAP", Variant: "Z_SPILE_LOAD", Run: func(ctx context.Context, step *chains.Step) error {
		function, input := startLoad, abap.Struct{"PIPELINE": abap.Scalar(pipeline), "CALLER_KEY": abap.Scalar(rand.Text())}
		for failures := 0; ; {
			output, err := s.Programs().Call(ctx, programID, function, input)
			switch state := output.Text("STATE"); {
			case err != nil:
				if failures++; failures == loadFailures {
					return err
				}
			case state == "SUCCEEDED":
				step.Logf("%s", output.Text("RUN_MESSAGE"))
				return nil
			case state != "QUEUED" && state != "RUNNING":
				return errors.New(output.Text("RUN_MESSAGE"))
			default:
				if failures = 0; function == startLoad {
					function, input = askForLoad, abap.Struct{"PIPELINE": input["PIPELINE"], "RUN_ID": output["RUN_ID"]}
				}
			}
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(loadPollEvery):
			}
		}
	}}
}
