package main

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/service"
)

const (
	sandboxConnection = "sandbox"
	webOption         = "http_url"
	churnInterval     = 30 * time.Second
	sandboxHost       = "127.0.0.1"
	harmlessFunctions = "STFC_*, RFC_PING, RFC_SYSTEM_INFO, BAPI_*_GETLIST, BAPI_*_GETDETAIL"
)

type demoCommand struct{ serverFlags }

func (c *demoCommand) Run(ctx context.Context, std streams) error {
	config := c.config("demo", std)
	// Requests would push the sign-in link off the screen.
	config.RequestLevel = slog.LevelDebug
	s, err := openServer(ctx, config)
	if err != nil {
		return err
	}
	defer s.Close()
	system, err := sandbox.New(sandbox.Options{Scale: 100})
	if err != nil {
		return err
	}
	if err := system.Remember(filepath.Join(config.DataDir, "sandbox")); err != nil {
		return err
	}
	var ports sandboxPorts
	defer ports.close()
	if err := connectSandbox(auth.AsSpile(ctx), s.Service(), system, &ports); err != nil {
		return err
	}
	if err := welcome(ctx, std.out, s, config, true); err != nil {
		return err
	}
	fmt.Fprintf(std.out, "To reach its simulated SAP system from another shell:\n\n  export SAP='%s&%s=http://%s' SPILE_PASSWORD=%s\n\n",
		system.URL("sap", ports.gateway.Addr()), webOption, ports.web.Addr(), system.Options().Password)
	// The sandbox outlives the server, so that runs are handed back instead of failing.
	sandboxLife, stopSandbox := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return system.Serve(sandboxLife, ports.web) })
	group.Go(func() error { return system.ServeRFC(sandboxLife, ports.gateway) })
	group.Go(func() error { return system.KeepChanging(ctx, churnInterval) })
	group.Go(func() error {
		defer stopSandbox()
		return s.Serve(ctx)
	})
	return group.Wait()
}

// sandboxPorts is where the sandbox answers native RFC and HTTP.
type sandboxPorts struct{ gateway, web net.Listener }

// open takes the ports of two earlier addresses where those are free.
func (p *sandboxPorts) open(gateway, web string) (err error) {
	if p.gateway, err = listenAgain(gateway); err == nil {
		p.web, err = listenAgain(web)
	}
	return err
}

func listenAgain(last string) (net.Listener, error) {
	if address, err := url.Parse(last); err == nil && address.Hostname() == sandboxHost {
		if listener, err := net.Listen("tcp", address.Host); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", net.JoinHostPort(sandboxHost, "0"))
}

func (p *sandboxPorts) close() {
	for _, listener := range []net.Listener{p.gateway, p.web} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}

// connectSandbox finds the sandbox its ports and makes its connection lead there. The samples come
// only with a new connection, so that changes to them last.
func connectSandbox(ctx context.Context, svc *service.Service, system *sandbox.System, ports *sandboxPorts) error {
	config := api.Config{Connections: map[string]api.ConnectionSpec{}}
	spec := api.ConnectionSpec{Description: "A simulated SAP BW system", Password: system.Options().Password, Options: api.Options{}}
	stored, err := svc.Connection(ctx, sandboxConnection)
	switch {
	case err == nil:
		if address, err := url.Parse(stored.URL); err != nil || address.Hostname() != sandboxHost {
			// It has been pointed at another system, whose settings are not ours to replace.
			return ports.open("", "")
		}
		spec.Description, spec.Blackouts = stored.Description, stored.Blackouts
		maps.Copy(spec.Options, stored.Options)
	case service.Problem(err).Status != http.StatusNotFound:
		return err
	default:
		spec.Options[sapsystem.AllowedFunctionsOption] = harmlessFunctions
		spec.Options[sapsystem.AllowWriteOption] = "true"
		if config.Pipelines, err = samplePipelines(ctx, svc); err != nil {
			return err
		}
	}
	if err := ports.open(stored.URL, stored.Options[webOption]); err != nil {
		return err
	}
	spec.URL, spec.Options[webOption] = system.URL("sap", ports.gateway.Addr()), "http://"+ports.web.Addr().String()
	// Whatever the URL says must not be said otherwise beside it.
	delete(spec.Options, "client")
	config.Connections[sandboxConnection] = spec
	if _, err = svc.Apply(ctx, config, false); err != nil {
		return fmt.Errorf("connect the sandbox: %w", err)
	}
	// A new sandbox has locked nobody.
	return svc.ResumeConnection(ctx, sandboxConnection)
}

// samplePipelines returns the samples that take no existing pipeline's place and have somewhere to write.
func samplePipelines(ctx context.Context, svc *service.Service) (map[string]api.PipelineSpec, error) {
	existing, err := svc.Export(ctx)
	if _, ok := existing.Connections[service.FilesConnection]; err != nil || !ok {
		return nil, err
	}
	sample := func(object, file, where string) api.PipelineSpec {
		return api.PipelineSpec{
			From:  api.From{Connection: sandboxConnection, Object: object},
			To:    api.To{Connection: service.FilesConnection, Object: "file:" + file},
			Where: where,
		}
	}
	delta := func(object, folder, schedule string, method *api.Delta) api.PipelineSpec {
		spec := sample(object, folder, "")
		spec.Mode, spec.Delta, spec.To.Write, spec.Schedule = api.DeltaMode, method, "append", schedule
		return spec
	}
	samples := map[string]api.PipelineSpec{
		"sales":           sample("dso:ZSALES", "sales/sales.parquet", ""),
		"flights":         sample("table:SFLIGHT", "flights/flights.csv", `CARRID in ["LH", "JL"]`),
		"order-changes":   delta("odp:/sap/opu/odata/sap/ZSALES_SRV/EntityOfZSALES", "order-changes/orders.parquet", "every 2m", nil),
		"orders-compared": delta("table:ZORDERS", "orders-compared/orders.parquet", "every 3m", &api.Delta{Method: "compare"}),
	}
	ledger := delta("openhub:"+sandbox.LedgerHub, "ledger/ledger.parquet", "", nil)
	ledger.Before, ledger.After = []api.Action{{StartChain: sandbox.LedgerHubChain}}, []api.Action{{RaiseEvent: "Z_EXPORT_DONE", Parameter: "ledger"}}
	samples["ledger"] = ledger
	samples["orders-into-bw"] = api.PipelineSpec{
		From: api.From{Connection: sandboxConnection, Object: "table:ZORDERS"}, Columns: []string{"VBELN", "KUNNR", "ERDAT", "NETWR", "WAERK"}, Where: `POSNR == "10"`,
		To: api.To{Connection: sandboxConnection, Object: "datasource:" + sandbox.EventDataSource, Mapping: api.Mapping{
			"EVENT_ID": {Column: "VBELN"}, "KIND": {Constant: "ORDER"}, "CUSTOMER": {Column: "KUNNR"},
			"CALDAY": {Column: "ERDAT"}, "AMOUNT": {Column: "NETWR"}, "CURRENCY": {Column: "WAERK"},
		}},
	}
	for name := range existing.Pipelines {
		delete(samples, name)
	}
	return samples, nil
}
