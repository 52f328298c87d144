package database

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/batch"
)

func TestStampsAreReadAsPackageTimeWritesThem(t *testing.T) {
	t.Parallel()
	first, last := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(9999, 12, 31, 23, 59, 59, 999_999_900, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Int64Range(batch.TicksOf(first), batch.TicksOf(last)).Draw(t, "ticks")
		var text []byte
		require.NoError(t, newCell(&text, "").Scan(batch.Instant(want).In(time.FixedZone("", 19800))))
		got, err := parseStamp(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
	_, err := parseStamp([]byte("2026-01-01 00:00:00.123456789"))
	require.ErrorIs(t, err, errTooFine)
}

func FuzzParseStamp(f *testing.F) {
	for _, seed := range []string{"2026-02-30 00:00:00", "2026-01-01 24:00:00", "2026-01-01 00:00:00+01", "2026-01-01 00:00:00.", "2026-01-01 00:00:00.5+00", "-0044-03-15 00:00:00", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := parseStamp([]byte(text)); err == nil {
			want, err := time.Parse(time.DateTime, strings.TrimSuffix(text, "+00"))
			require.NoError(t, err)
			require.Equal(t, batch.TicksOf(want), got)
		}
	})
}

type decomposed struct {
	coefficient int64
	exponent    int32
}

func (d decomposed) Decompose([]byte) (byte, bool, []byte, int32) {
	return 0, d.coefficient < 0, big.NewInt(d.coefficient).Bytes(), d.exponent
}

func TestADriversDecimalKeepsItsValue(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		value := decomposed{rapid.Int64().Draw(t, "coefficient"), rapid.Int32Range(-60, 60).Draw(t, "exponent")}
		want, _ := new(big.Rat).SetString(big.NewInt(value.coefficient).String() + "e" + big.NewInt(int64(value.exponent)).String())
		var text []byte
		require.NoError(t, newCell(&text, "").Scan(value))
		got, ok := new(big.Rat).SetString(string(text))
		require.True(t, ok)
		require.Zero(t, want.Cmp(got), string(text))
	})
}

var tagged = &Syntax{Tagged: true, NestedComments: true}

func TestOnlyOneSelectIsTaken(t *testing.T) {
	t.Parallel()
	for query, want := range map[string]string{
		"-- nothing": "no SELECT", "UPDATE t SET a = 1": "starts with SELECT", "SELECT 1;\n\nSELECT 2": "line 3: a second statement",
		"SELECT 1) a, (SELECT 2": "not opened", "SELECT (1": "not closed", "SELECT 'a": "not closed", "SELECT /* /* */ 1": "not closed",
		"SELECT $a$ 1": "not closed", "SELECT 1 -- \r) x": "carriage return", "SELECT 1 a$b$, ')$b$' ) $b$": "not opened",
		"\xff\xfeS\x00": "not UTF-8", "SELECT " + strings.Repeat("(", maxQueryBytes): "at most",
	} {
		_, err := tagged.oneSelect(query)
		require.ErrorContains(t, err, want)
	}
}

func TestWhatIsQuotedIsNotCode(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a;()'"$ -]{0,12}`).Draw(t, "text")
		query := "SELECT '" + strings.ReplaceAll(text, "'", "''") + "' " + QuoteWith(`"`, `"`)(text) + ", $t$" + text + "$t$ /* " + text + " */ -- " + text + "\n"
		got, err := tagged.oneSelect(query + "; ")
		require.NoError(t, err)
		require.Equal(t, query, got)
	})
}

func FuzzOneSelect(f *testing.F) {
	for _, seed := range []string{"SELECT 1;", "(SELECT ';') -- )", "WITH /**/ $$", "select/*", "\ufeffSELECT 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if taken, err := tagged.oneSelect(query); err == nil {
			wrapped := "SELECT * FROM (" + taken + "\n) q"
			again, err := tagged.oneSelect(wrapped)
			require.NoError(t, err)
			require.Equal(t, wrapped, again)
		}
	})
}
