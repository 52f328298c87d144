package intake

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/currency"
)

var errNoCurrency = errors.New("the amount has no currency")

func (t *Target) amountCell(f *Field, given batch.Field, schema *batch.Schema) (cell, error) {
	currencies, stored := schema.Index(f.Currency), given.Amount == batch.Stored
	shifted := t.shifts(f) && !stored
	switch {
	case stored && (!t.shifts(f) || given.Scale != f.Type.Decimals):
		return nil, connector.Invalid("%s cannot take these stored amounts as they are: set amounts to business", f.Name)
	case f.Currency != "" && currencies < 0:
		return nil, connector.Invalid("the amount %s needs its currency: map %s to a column or a constant", f.Name, f.Currency)
	case shifted && currencies < 0 && f.FixedCurrency == "":
		return nil, connector.Invalid("%s has no field for the currency of %s, which decides where its decimal point is stored", t.Name, f.Name)
	case shifted && t.Rules.Decimals == nil:
		return nil, fmt.Errorf("the amount %s cannot be converted without TCURX", f.Name)
	}
	fixed := []byte(f.FixedCurrency)
	return func(dst, text []byte, b *batch.Batch, row int) ([]byte, error) {
		code := fixed
		if currencies >= 0 {
			code = abap.TrimBlanks(b.Columns[currencies].Bytes(row))
		}
		switch isZero := len(bytes.Trim(text, "-0.")) == 0; {
		case len(code) == 0 && currencies >= 0 && !isZero:
			return nil, errNoCurrency
		case len(code) == 0 || stored || t.Rules.Decimals == nil:
			return appendPacked(dst, text, f.Type, f.Type.Decimals)
		}
		places, listed := t.Rules.Decimals[string(code)]
		if !listed {
			places = currency.StandardDecimals
		}
		// A BAPI would round what the currency has no decimals for. A plain number keeps them.
		if _, decimals, _ := bytes.Cut(text, []byte(".")); (shifted || t.Business) && len(bytes.TrimRight(decimals, "0")) > places {
			return nil, fmt.Errorf("its currency has %d decimals, so it would be rounded", places)
		}
		if !shifted {
			places = f.Type.Decimals
		}
		return appendPacked(dst, text, f.Type, places)
	}, nil
}
