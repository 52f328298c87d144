package views

import (
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views/ui"
)

// inCurrency drops the zeros that end a business amount beyond its currency's decimals, which are
// two if the currency is unknown. It never rounds.
func inCurrency(amount, code string) string {
	decimals := 2
	if unit, err := currency.ParseISO(code); err == nil {
		decimals, _ = currency.Standard.Rounding(unit)
	}
	whole, fraction, hasPoint := strings.Cut(amount, ".")
	if !hasPoint || len(fraction) <= decimals {
		return amount
	}
	return strings.TrimSuffix(whole+"."+fraction[:decimals]+strings.TrimRight(fraction[decimals:], "0"), ".")
}

func isBusinessAmount(field api.Field) bool {
	return field.Amount == "business" && field.Kind == "decimal"
}

// shownNumber returns a cell of a preview that holds a number.
func shownNumber(fields []api.Field, row []*string, column int) string {
	field := fields[column]
	if !isBusinessAmount(field) {
		return *row[column]
	}
	code := ""
	if at := slices.IndexFunc(fields, func(other api.Field) bool { return other.Name == field.Currency }); at >= 0 && row[at] != nil {
		code = *row[at]
	}
	return inCurrency(*row[column], code)
}

// shownSum returns a total of a run.
func shownSum(run api.Run, sum, code string) string {
	if run.Spec.Amounts != "stored" {
		sum = inCurrency(sum, code)
	}
	return ui.Digits(sum)
}
