package server_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// picky is a function that refuses the row whose ID is refused, and the whole call that holds blocked.
type picky struct {
	sync.Mutex
	refused, blocked string
	taken            []string
}

func (p *picky) set(refused, blocked string) {
	p.Lock()
	defer p.Unlock()
	p.refused, p.blocked = refused, blocked
}

func (p *picky) rows() []string {
	p.Lock()
	defer p.Unlock()
	return p.taken
}

func (p *picky) call(_ context.Context, session *sandbox.Session, input abap.Struct) (rfc.Reply, error) {
	p.Lock()
	defer p.Unlock()
	var ids []string
	var messages abap.Table
	for i, row := range input.Rows("ROWS") {
		message := sandbox.Message("E", "Z", "001", "No")
		switch ids = append(ids, row.Text("ID")); row.Text("ID") {
		case p.refused:
			message["ROW"] = ddic.Number(i + 1)
			messages = append(messages, message)
		case p.blocked:
			messages = append(messages, message)
		}
	}
	session.OnCommit(func() error {
		p.Lock()
		defer p.Unlock()
		p.taken = append(p.taken, ids...)
		return nil
	})
	return rfc.Reply{Output: abap.Struct{"RETURN": messages}}, nil
}

func TestRejectedRowsFollowALoadThatAnotherRunFinishes(t *testing.T) {
	t.Parallel()
	s, ctx, function := startWriting(t), t.Context(), &picky{refused: "2", blocked: "4"}
	row := ddic.Structure("ZPICKY_ROW", "ID CHAR(1) Key")
	s.SAP.Register("ZPICKY", ddic.Function("ZPICKY", "Takes some rows", "T ROWS ZPICKY_ROW Rows; T RETURN BAPIRET2 Messages", row, rfc.BAPIRET2), function.call)
	s.SAP.AddTable("ZIDS", "*ID CHAR(2)", []string{"1"}, []string{"2"}, []string{"3"}, []string{"4"}, []string{"55"})
	s.apply(`
pipelines:
  ids:
    from: {connection: sap, object: "table:ZIDS"}
    to: {connection: erp, object: "function:ZPICKY", options: {batch_rows: 2}}
    mode: delta
    delta: {method: compare}
    steps: [{sort: [ID]}]
    bad_values: reject`)

	stuck := s.run("ids", api.RunOptions{})
	require.Equal(t, api.RunFailed, stuck.Status)
	require.Equal(t, []string{"1"}, function.rows())
	function.set("3", "")
	finished := s.run("ids", api.RunOptions{Answer: stuck.Failure.Answers[0].Answer})
	require.Equal(t, api.RunSucceeded, finished.Status, finished.Failure)
	require.Equal(t, [2]int64{2, 3}, [2]int64{finished.Receipt.Written, finished.Receipt.Rejected})
	rejection, err := s.Client.Rejection(ctx, finished.ID)
	require.NoError(t, err)
	require.EqualValues(t, 3, rejection.Rows)
	require.Contains(t, rejection.Risk, "later change")

	function.set("", "")
	resend := s.run("ids", api.RunOptions{Resend: finished.ID, AcceptStale: true})
	require.Equal(t, api.RunSucceeded, resend.Status, resend.Failure)
	require.EqualValues(t, 1, resend.Receipt.Rejected)
	require.NoError(t, s.SAP.Table("ZIDS").Put([]string{"6"}))
	next := s.run("ids", api.RunOptions{})
	require.Equal(t, api.RunSucceeded, next.Status, next.Failure)
	require.Equal(t, []string{"1", "4", "2", "3", "6"}, function.rows(), "the resend left the delta where it was")
}
