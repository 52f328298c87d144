package sap_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap"
)

func FuzzAddress(f *testing.F) {
	f.Add("sap+https://USER@bw.example:44300?client=100")
	f.Add("sap://USER@bw.example?client=100&sysnr=00")
	f.Add("sap+http://[::1?%")
	f.Fuzz(func(t *testing.T, text string) {
		address, err := sap.ParseAddress(text)
		require.True(t, err != nil || address != nil)
	})
}
