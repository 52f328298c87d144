package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/store"
)

func FuzzAKeyIsNeverQuoted(f *testing.F) {
	f.Add(keyText(1) + "\r\n" + keyText(2))
	f.Add(keyText(1)[1:])
	f.Fuzz(func(t *testing.T, text string) {
		_, usual := store.ParseKey("", "the file")
		if _, err := store.ParseKey(text, "the file"); err != nil {
			require.EqualError(t, err, usual.Error())
		}
	})
}
