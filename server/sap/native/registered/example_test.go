package registered_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/registered"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// A program offers a function of its own to ABAP. The sandbox stands in for SAP.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	sap, gateway := startSandbox(ctx)

	greet := &rfc.Function{Name: "Z_GREET", Parameters: []rfc.Parameter{
		{Name: "NAME", Direction: rfc.Import, Type: abap.NewChar(30)},
		{Name: "GREETING", Direction: rfc.Export, Type: abap.NewChar(60)},
	}}
	var functions rfc.Dispatcher
	functions.Handle(greet, func(_ context.Context, input abap.Struct) (rfc.Reply, error) {
		return rfc.Reply{Output: abap.Struct{"GREETING": abap.Scalar("Hello, " + input.Text("NAME"))}}, nil
	})

	reports := make(chan error, 1)
	config := registered.Config{Gateway: gateway, ProgramID: "GREETER", Report: func(err error) { reports <- err }}
	go func() {
		if err := registered.Serve(ctx, config, &functions); err != nil {
			reports <- err
		}
	}()
	if err := <-reports; err != nil {
		fmt.Println(err)
		return
	}

	// In ABAP: CALL FUNCTION 'Z_GREET' DESTINATION 'GREETER' EXPORTING name = 'BW' ...
	output, err := sap.Programs().Call(ctx, "GREETER", greet, abap.Struct{"NAME": abap.Scalar("BW")})
	fmt.Println(output.Text("GREETING"), err)
	// Output: Hello, BW <nil>
}

func startSandbox(ctx context.Context) (system *sandbox.System, gateway string) {
	system, err := sandbox.New(sandbox.Options{Catalogue: 1})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = system.ServeRFC(ctx, listener) }()
	return system, listener.Addr().String()
}
