package adso

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// digest stands for one field's values in any order. The interface's handling of names and decimals is
// not published, and this shows a value that it dropped, rounded or shifted.
type digest struct {
	field *abap.Field
	sent  bool
	sum   uint64
}

var seed = maphash.MakeSeed()

// hash gives every spelling of one value the same number.
func (d *digest) hash(scratch *[]byte, text []byte) uint64 {
	if canonical, err := d.field.Type.AppendCanonical((*scratch)[:0], text); err == nil {
		*scratch, text = canonical, canonical
	}
	return maphash.Bytes(seed, text)
}

// digests returns one for each field that comes back exactly as it was sent, by the name under which it is sent.
func (r *receiver) digests() (map[string]*digest, error) {
	schema, err := r.object.Schema()
	if err != nil {
		return nil, err
	}
	digests := map[string]*digest{}
	if mode := r.object.inbound.Field(bw.RecordModeField); mode != nil {
		digests[mode.Name] = &digest{field: mode}
	}
	for i, field := range schema.Fields {
		own := &r.object.Fields[i].Field
		inexact := field.Kind == batch.Float64 || field.Kind == batch.Timestamp || field.Kind == batch.DecimalText || field.Kind == batch.Bytes
		if !inexact && !own.Type.Deep() && (!r.object.Business || own.Type.DataType != "CURR") {
			digests[r.names[field.Name]] = &digest{field: own}
		}
	}
	return digests, nil
}

func addSent(digests map[string]*digest, body []byte) error {
	var name, text, scratch []byte
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true)); ; {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			continue
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		name = append(name[:0], raw[1:len(raw)-1]...)
		if raw, err = decoder.ReadValue(); err != nil {
			return err
		}
		if raw.Kind() == '"' {
			if text, err = jsontext.AppendUnquote(text[:0], raw); err != nil {
				return err
			}
			raw = text
		}
		if d := digests[string(name)]; d != nil {
			d.sent = true
			d.sum += d.hash(&scratch, raw)
		}
	}
}

// readBack returns how many records of a request the inbound table holds. It fails if there are any, and
// they are not those of the parcel.
func (r *receiver) readBack(ctx context.Context, request string, parcel outbox.Parcel) (found int, err error) {
	digests, err := r.digests()
	if err != nil {
		return 0, err
	}
	if err := addSent(digests, parcel.Body); err != nil {
		return 0, fmt.Errorf("reading the spooled rows: %w", err)
	}
	var compared []*digest
	lookup := readtable.Lookup{Table: r.object.inbound.Name, Columns: []string{bw.RecordField}, Where: readtable.Equal(bw.RequestField, request)}
	for _, field := range r.object.inbound.Fields {
		if d := digests[r.names[field.Name]]; d != nil && d.sent {
			compared, lookup.Columns = append(compared, d), append(lookup.Columns, field.Name)
		}
	}
	var text, scratch []byte
	err = r.reader.Rows(ctx, lookup, func(values []string) error {
		found++
		for i, d := range compared {
			text = append(text[:0], values[i+1]...)
			d.sum -= d.hash(&scratch, text)
		}
		return nil
	})
	if err != nil || found == 0 {
		return 0, err
	}
	var differing []string
	for _, d := range compared {
		if d.sum != 0 {
			differing = append(differing, d.field.Name)
		}
	}
	const remedy = "delete the request in BW before it is activated"
	switch {
	case found != parcel.Rows:
		return 0, fmt.Errorf("request %s holds %d records, and %d were sent: %s", request, found, parcel.Rows, remedy)
	case differing != nil:
		return 0, fmt.Errorf("request %s holds other values than were sent in %s: %s", request, strings.Join(differing, ", "), remedy)
	}
	return found, nil
}

// inboundHolds reports whether the inbound table has a row of a request.
func (r *receiver) inboundHolds(ctx context.Context, o *object, request string) (holds bool, err error) {
	lookup := readtable.Lookup{Table: o.inbound.Name, Columns: []string{bw.RequestField}, Where: readtable.Equal(bw.RequestField, request), Most: 1}
	err = r.reader.Rows(ctx, lookup, func([]string) error {
		holds = true
		return nil
	})
	return holds, err
}
