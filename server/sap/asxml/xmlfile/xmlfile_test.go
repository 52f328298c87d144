package xmlfile_test

import (
	"bytes"
	"encoding/xml"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/sap/asxml/xmlfile"
)

var schema = &batch.Schema{Fields: []batch.Field{
	{Name: "/bic/note", Type: batch.Type{Kind: batch.Text}}, {Name: "RAW", Type: batch.Type{Kind: batch.Bytes}}, {Name: "RATE", Type: batch.Type{Kind: batch.Float64}},
}}

func write(t testing.TB, rows ...string) []byte {
	var out bytes.Buffer
	w, err := xmlfile.Format.NewWriter(&out, schema, 0)
	require.NoError(t, err)
	require.NoError(t, w.Write(memorytest.Batch(schema, rows...)))
	require.NoError(t, w.Close())
	return out.Bytes()
}

func TestAnXMLParserReadsWhatWasWritten(t *testing.T) {
	t.Parallel()
	type item struct {
		Note *string `xml:"_-BIC_-NOTE"`
		Raw  string  `xml:"RAW"`
	}
	var document struct {
		XMLName xml.Name `xml:"http://www.sap.com/abapxml abap"`
		Items   []item   `xml:"values>ITEMS>item"`
	}
	const note = " </item>\r\n& ]]> "
	require.NoError(t, xml.Unmarshal(write(t, note+"|ABCDEF|1", "␀|␀|␀"), &document))
	require.Equal(t, []item{{new(note), "q83v"}, {}}, document.Items)
}

func TestWhatXMLCannotHoldIsRefused(t *testing.T) {
	t.Parallel()
	var reasons []string
	for _, fault := range xmlfile.Format.Screen(memorytest.Batch(schema, "a\x01|00|1", "\t😀|00|NaN", "\uFFFF|00|␀")) {
		reasons = append(reasons, fault.Reason)
	}
	require.Equal(t, []string{"XML cannot hold the character U+0001", "XML cannot hold the character U+FFFF", "ABAP has no such number"}, reasons)

	_, err := xmlfile.Format.NewWriter(io.Discard, schema.With(batch.Field{Name: "rate"}), 0)
	require.ErrorContains(t, err, "RATE and rate")
}

func FuzzRead(f *testing.F) {
	f.Add(write(f, "a&b|00|1.5", "␀|␀|␀"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = xmlfile.Format.ReadAll(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), schema, func(b *batch.Batch) error {
			require.Equal(t, b.Columns[0].Len(), b.Columns[2].Len())
			return nil
		})
	})
}
