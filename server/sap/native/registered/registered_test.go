package registered_test

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/gateway"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/nativetest"
	"github.com/spile-hq/spile/server/sap/native/registered"
	"github.com/spile-hq/spile/server/sap/native/route"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const id = "SPILE.A_LONG_PROGRAM_ID"

var (
	row  = ddic.Structure("ZROW", "ID INT4; AMOUNT DEC(13,2); NOTE CHAR(40)")
	deep = ddic.Structure("ZDEEP", "TEXT STRG")
	echo = ddic.Function("Z_ECHO", "", "I WORD CHAR(10); C DEEP ZDEEP; E HEARD CHAR(10); T ROWS ZROW; T COPY ZROW; X NO_SUCH_WORD", row, deep)
)

func answerEcho(ctx context.Context, input abap.Struct) (rfc.Reply, error) {
	switch input.Text("WORD") {
	case "raise":
		return rfc.Reply{}, &rfc.Error{Failure: rfc.Exception, Key: "NO_SUCH_WORD"}
	case "fail":
		return rfc.Reply{}, errors.New("das ging schief: 東京")
	case "panic":
		panic("a secret")
	case "wait":
		<-ctx.Done()
	}
	return rfc.Reply{Output: abap.Struct{"HEARD": input["WORD"], "COPY": input["ROWS"]}}, nil
}

func word(text string) abap.Struct { return abap.Struct{"WORD": abap.Scalar(text)} }

type fixture struct {
	*gateway.Programs
	t       *testing.T
	address string
}

func start(t *testing.T) fixture {
	t.Helper()
	t.Parallel()
	listener, programs := nativetest.Listen(t), new(gateway.Programs)
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = gateway.Serve(t.Context(), listener, nil, gateway.Options{Programs: programs, KeepAlive: 20 * time.Millisecond})
	})
	t.Cleanup(serving.Wait)
	return fixture{programs, t, listener.Addr().String()}
}

// serve runs a program until stop is called.
func (f fixture) serve(config registered.Config, admit func(context.Context, *rfc.Function) error) (reports <-chan error, stop func()) {
	reported := make(chan error, 1000)
	if config.Gateway == "" {
		config.Gateway = f.address
	}
	config.ProgramID, config.RetryAfter, config.Report = id, time.Millisecond, func(err error) { reported <- err }
	functions := &rfc.Dispatcher{Admit: admit, Log: slog.New(slog.DiscardHandler)}
	functions.Handle(echo, answerEcho)
	ctx, cancel := context.WithCancel(f.t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := registered.Serve(ctx, config, functions); err != nil {
			f.t.Error(err)
		}
	})
	f.t.Cleanup(serving.Wait)
	return reported, func() {
		cancel()
		serving.Wait()
	}
}

func (f fixture) await(registrations int) {
	f.t.Helper()
	require.Eventually(f.t, func() bool { return f.Registered(id) == registrations }, time.Minute, time.Millisecond)
}

func (f fixture) call(function *rfc.Function, input abap.Struct) (abap.Struct, error) {
	return f.Call(f.t.Context(), id, function, input)
}

func (f fixture) requireEcho() {
	f.t.Helper()
	output, err := f.call(echo, word("Grüße"))
	require.NoError(f.t, err)
	require.Equal(f.t, "Grüße", output.Text("HEARD"))
}

func rows(count int) (table abap.Table) {
	for i := range count {
		table = append(table, abap.Struct{"ID": abap.Scalar(strconv.Itoa(i)), "AMOUNT": abap.Scalar("-12.50"), "NOTE": abap.Scalar("東京")})
	}
	return table
}

func TestValuesCrossInBothDirectionsOverManyRecords(t *testing.T) {
	f := start(t)
	reports, _ := f.serve(registered.Config{}, nil)
	require.NoError(t, <-reports)
	f.await(1)
	for _, count := range []int{1, 1000} {
		text := abap.Struct{"TEXT": abap.Scalar(" a<b ")}
		output, err := f.call(echo, abap.Struct{"WORD": abap.Scalar("hi"), "ROWS": rows(count), "DEEP": text})
		require.NoError(t, err)
		require.Equal(t, abap.Struct{"HEARD": abap.Scalar("hi"), "ROWS": rows(count), "COPY": rows(count), "DEEP": text}, output)
	}
}

func TestParametersThatAreNotDeclaredAreSkipped(t *testing.T) {
	f := start(t)
	f.serve(registered.Config{}, nil)
	f.await(1)
	theirs := ddic.Function("Z_ECHO", "", "I NUMBER INT4; I MORE ZDEEP; I WORD CHAR(30); E HEARD CHAR(10); T OTHER ZROW; T ROWS ZROW; T COPY ZROW", row, deep)
	output, err := f.call(theirs, abap.Struct{
		"NUMBER": abap.Scalar("7"), "MORE": abap.Struct{"TEXT": abap.Scalar("x")}, "WORD": abap.Scalar("hi"), "OTHER": rows(3), "ROWS": rows(2),
	})
	require.NoError(t, err)
	require.Equal(t, abap.Struct{"HEARD": abap.Scalar("hi"), "OTHER": rows(3), "ROWS": rows(2), "COPY": rows(2)}, output)

	_, err = f.call(theirs, word("longer than declared"))
	require.ErrorContains(t, err, "WORD")
}

func TestFailuresReachTheCallerAndKeepTheRegistration(t *testing.T) {
	f := start(t)
	reports, _ := f.serve(registered.Config{}, nil)
	f.await(1)
	for input, want := range map[string]string{
		"raise": "Z_ECHO: exception NO_SUCH_WORD",
		"fail":  "Z_ECHO: ABAP error message: das ging schief: 東京",
		"panic": "Z_ECHO: ABAP error message: Z_ECHO has a fault; the server's log has the details",
	} {
		_, err := f.call(echo, word(input))
		require.EqualError(t, err, want)
	}
	_, err := f.call(ddic.Function("Z_NONE", "", "T ROWS ZROW", row), abap.Struct{"ROWS": rows(1000)})
	require.Equal(t, "RFC_NOT_FOUND", rfc.KeyOf(err))
	_, err = f.call(rfc.Ping, nil)
	require.NoError(t, err)
	require.NoError(t, <-reports)
	require.Empty(t, reports)
}

func TestACallOverTheLimitIsRefused(t *testing.T) {
	f := start(t)
	reports, _ := f.serve(registered.Config{MaxCall: 10_000}, nil)
	f.await(1)
	_, err := f.call(echo, abap.Struct{"ROWS": rows(200)})
	require.ErrorContains(t, err, "over the limit of 10000 bytes")
	require.NoError(t, <-reports)
	require.ErrorContains(t, <-reports, "over the limit")
	require.NoError(t, <-reports)
}

func TestRegistersAgainAfterALossAndARefusal(t *testing.T) {
	f := start(t)
	_, err := f.call(echo, nil)
	require.ErrorContains(t, err, "COMMUNICATION_FAILURE: program "+id+" not registered")

	reports, _ := f.serve(registered.Config{}, nil)
	f.await(1)
	f.requireEcho()
	require.NoError(t, <-reports)
	f.SetRefused(id, true)
	f.Drop()
	require.Error(t, <-reports)
	for refused := false; !refused; {
		err := <-reports
		refused = err != nil && strings.Contains(err.Error(), "not allowed")
	}
	f.SetRefused(id, false)
	f.await(1)
	f.requireEcho()
}

func TestSeveralProgramsShareAnIDAndOneThatStopsFinishesItsCall(t *testing.T) {
	f := start(t)
	entered := make(chan struct{})
	_, stop := f.serve(registered.Config{}, func(context.Context, *rfc.Function) error {
		close(entered)
		return nil
	})
	f.await(1)
	waited := make(chan error, 1)
	go func() {
		_, err := f.call(echo, word("wait"))
		waited <- err
	}()
	<-entered
	f.serve(registered.Config{}, nil)
	f.await(2)
	f.requireEcho()
	stop()
	require.NoError(t, <-waited)
	f.await(1)
	f.requireEcho()
}

func TestRegistersThroughASAProuter(t *testing.T) {
	f := start(t)
	routers, err := route.Parse(nativetest.Router(t, "open sesame", f.address))
	require.NoError(t, err)
	reports, stop := f.serve(registered.Config{Route: routers}, nil)
	require.ErrorContains(t, <-reports, "permission denied")
	stop()
	routers[0].Password = "open sesame"
	f.serve(registered.Config{Route: routers}, nil)
	f.await(1)
	f.requireEcho()
}

// The layout is the one reported to work at real gateways.
func TestRecordsOnTheWire(t *testing.T) {
	f := start(t)
	tap, sent := nativetest.Tap(t, f.address)
	_, stop := f.serve(registered.Config{Gateway: tap}, nil)
	f.await(1)
	f.requireEcho()
	require.Eventually(t, func() bool { return len(sent()) == 7 }, time.Minute, time.Millisecond)
	stop()
	f.await(0)
	frames := sent()
	require.Len(t, frames, 8)
	require.Equal(t, "\x02\x0b", string(frames[0][:2]))
	require.Equal(t, id[:9]+"\x001100", string(frames[0][10:24]))
	require.Equal(t, id[:8]+"        ", string(frames[0][38:54]))
	require.Equal(t, id+"\x00"+strings.Repeat(" ", 383-len(id)), string(frames[1][128:]))
	header := func(function, info byte, conversation string, length int, index string) []byte {
		h := append([]byte{6, function, 7, 0, 0xff, 0xff}, make([]byte, 74)...)
		h[30], h[50], h[51] = info, byte(length>>8), byte(length)
		copy(h[40:], conversation)
		copy(h[76:], "\xff\xff"+index)
		return h
	}
	for i, want := range [][]byte{
		header(0xd1, 1, "H0000001", 80, "\xff\xff"),
		header(0x08, 0, "00000001", len(frames[3])-80, "\x00\x01"),
		header(0x0b, 0, "00000001", 0, "\x00\x01"),
		header(0xd2, 1, "00000001", 80, "\x00\x01"),
	} {
		require.Equal(t, want, frames[2+i][:80])
	}
	require.Equal(t, frames[2], frames[6])
	require.Equal(t, header(0xd0, 1, "H0000001", 80, "\xff\xff"), frames[7])
}
