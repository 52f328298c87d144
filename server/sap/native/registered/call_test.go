package registered

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/chain"
	"github.com/spile-hq/spile/server/sap/native/message"
	"github.com/spile-hq/spile/server/sap/rfc"
)

func FuzzEveryCallGetsAWholeAnswer(f *testing.F) {
	row := ddic.Structure("ZROW", "ID INT4")
	call, err := message.NewCall(&rfc.Request{
		Function: ddic.Function("Z_F", "", "I A CHAR(3); I B INT4; T KNOWN ZROW; T OTHER ZROW", row),
		Input:    abap.Struct{"A": abap.Scalar("a"), "B": abap.Scalar("1"), "KNOWN": abap.Table{abap.Struct{}}, "OTHER": abap.Table{abap.Struct{}}},
	})
	require.NoError(f, err)
	for cut := 0; cut < len(call.Message); cut += 7 {
		f.Add(call.Message[:len(call.Message)-cut])
	}
	var functions rfc.Dispatcher
	functions.Handle(ddic.Function("Z_F", "", "I A CHAR(3); T KNOWN ZROW", row), func(_ context.Context, input abap.Struct) (rfc.Reply, error) {
		return rfc.Reply{Output: abap.Struct{"KNOWN": input["KNOWN"]}}, nil
	})
	f.Fuzz(func(t *testing.T, request []byte) {
		answer, err := dispatch(t.Context(), &functions, chain.NewReader(chain.Whole(request)))
		if chain.NewReader(chain.Whole(request)).Skip() != nil {
			require.Error(t, err)
		}
		if err != nil {
			answer = failure(err)
		}
		require.NoError(t, chain.NewReader(chain.Whole(answer)).Skip())
	})
}
