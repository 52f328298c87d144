package destination_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap/destination"
)

func FuzzRead(f *testing.F) {
	f.Add("DEST=BW\nASHOST=bw.example\nSYSNR=0\nCLIENT=1\nUSER=U /* u */\n")
	f.Add("jco.client.mshost=bw.example\njco.client.r3name=BWP\njco.client.saprouter=/H/r\n")
	f.Add("\xff\xfeD\x00")
	f.Fuzz(func(t *testing.T, text string) {
		found, err := destination.Read("bw.jcoDestination", []byte(text), false)
		require.True(t, err == nil || found == nil)
		require.LessOrEqual(t, len(found), destination.MaxDestinations)
	})
}
