package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/columns"
	"github.com/spile-hq/spile/server/sap/currency"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/recent"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
)

// Tables describes and reads any object whose rows lie in one table or view of a system.
type Tables struct {
	Reader *readtable.Reader
	// Language is SAP's key of the logon language.
	Language string
	// AskDecimals gets the currencies' decimals from BAPIs if the user may not read TCURX.
	AskDecimals bool

	client   *rfc.Client
	catalog  *bw.Catalog
	parallel int
	decimals recent.Cache[currency.Decimals]
	asked    recent.Cache[currency.Decimals]
}

// NewTables returns the tables of a system of kind "sap". It does no I/O.
func NewTables(system connector.System) *Tables {
	sap := system.(*sapsystem.System)
	reader := readtable.New(sap.RFC())
	return &Tables{
		Reader: reader, Language: sap.Language(), client: sap.RFC(), parallel: sap.MaxCalls(),
		catalog: bw.NewCatalog(sap.RFC(), reader, sap.Language()),
	}
}

// Object is a table with what its owner, such as a DataStore object, knows about it.
type Object struct {
	connector.Entry
	Table *readtable.Table
	// MaybeShifted says that SAP does not tell whether produced amounts are stored or business ones.
	MaybeShifted bool
	// Details are by field name.
	Details map[string]Detail
	// InOrder asks for one page at a time, each with higher keys than the last. The key must be numeric.
	InOrder bool
}

// Detail adds to what the dictionary says of a field.
type Detail struct {
	InfoObject  string
	Description string
	Measure     bool
	// Reference names the column that holds the currency or unit.
	Reference     string
	FixedCurrency string
	// Pinned means that the owner's condition leaves one value of this part of the key, so that the rest identifies a row.
	Pinned bool
}

// shape is an object's schema under given settings, with the way to each amount's currency.
type shape struct {
	schema   *batch.Schema
	decimals currency.Decimals
	// added are the currency columns that the table itself lacks, by name.
	added      map[string]*addedCurrency
	unresolved Unresolved
}

// Schema returns all of an object's fields as a read with these settings gives them.
func (t *Tables) Schema(ctx context.Context, object *Object, subject connector.Subject) (*batch.Schema, error) {
	s, err := t.shape(ctx, object, subject)
	if err != nil {
		return nil, err
	}
	return s.schema, nil
}

func (t *Tables) shape(ctx context.Context, object *Object, subject connector.Subject) (*shape, error) {
	table := object.Table
	s := &shape{
		schema: &batch.Schema{Name: object.Object.Name, Description: object.Description},
		added:  map[string]*addedCurrency{}, unresolved: map[string]string{},
	}
	for i := range table.Fields {
		field, err := columns.FieldOf(&table.Fields[i])
		if err != nil {
			return nil, connector.Invalid("%s: %w", object.Object, err)
		}
		detail := object.Details[field.Name]
		field.InfoObject, field.Description = detail.InfoObject, cmp.Or(detail.Description, field.Description)
		field.Measure, field.Key = field.Measure || detail.Measure, field.Key && !detail.Pinned
		if reference := ownReference(object, &table.Fields[i]); field.Amount != "" {
			field.Currency = reference
		} else if reference != "" && table.Field(reference).Type.DataType == "UNIT" {
			field.Unit = reference
		}
		s.schema.Fields = append(s.schema.Fields, field)
	}
	chosen, err := ChosenCurrencies(s.schema, subject.Options)
	if err != nil {
		return nil, err
	}
	// Amounts in one referenced table share its lookup.
	holders := map[string]*readtable.Table{}
	for i := range table.Fields {
		if s.schema.Fields[i].Amount == "" {
			continue
		}
		name := cmp.Or(chosen[table.Fields[i].Name], s.schema.Fields[i].Currency)
		if name == "" && subject.Amounts != batch.Stored {
			if name, err = t.addCurrency(ctx, s, object, &table.Fields[i], holders); err != nil {
				return nil, err
			}
		}
		s.schema.Fields[i].Currency = cmp.Or(name, chosen[""])
	}
	if subject.Amounts == batch.Stored {
		return s, nil
	}
	return s, t.makeBusiness(ctx, s, table, subject.Options[unknownOption] == standardChoice)
}

// ownReference returns the column of the same row that holds a field's currency or unit, if any.
func ownReference(object *Object, field *abap.Field) string {
	name := object.Details[field.Name].Reference
	if name == "" && field.RefTable == object.Table.Name {
		name = field.RefField
	}
	if reference := object.Table.Field(name); reference == nil || reference.Type.Kind != abap.Char {
		return ""
	}
	return name
}

// ChosenCurrencies reads the currency option. The column for all other amounts is under "".
func ChosenCurrencies(schema *batch.Schema, options connector.Options) (map[string]string, error) {
	chosen := map[string]string{}
	for item := range strings.SplitSeq(options[currencyOption], ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		typed := strings.SplitN(item, "=", 2)
		fields := make([]batch.Field, len(typed))
		for i := range typed {
			position, err := schema.Lookup(strings.TrimSpace(typed[i]))
			if err != nil {
				return nil, connector.Invalid("option %s: %w", currencyOption, err)
			}
			fields[i] = schema.Fields[position]
		}
		amount, column := "", fields[len(fields)-1]
		if len(fields) == 2 {
			if amount = fields[0].Name; fields[0].Amount == "" {
				return nil, connector.Invalid("option %s: %s is not an amount", currencyOption, amount)
			}
		}
		if column.Kind != batch.Text || column.Padding == batch.Digits || chosen[amount] != "" {
			return nil, connector.Invalid("option %s: %s cannot be the currency there; name one text column, or pairs such as DMBTR=WAERS", currencyOption, column.Name)
		}
		chosen[amount] = column.Name
	}
	return chosen, nil
}

// makeBusiness gives each amount whose currency is known the type of its business amounts.
func (t *Tables) makeBusiness(ctx context.Context, s *shape, table *readtable.Table, standard bool) error {
	if !slices.ContainsFunc(s.schema.Fields, func(f batch.Field) bool { return f.Amount != "" }) {
		return nil
	}
	var loadErr error
	s.decimals, loadErr = t.decimals.Current(ctx, "", func() (currency.Decimals, error) { return currency.Load(ctx, t.Reader) })
	denied := rfc.KeyOf(loadErr) == "NOT_AUTHORIZED" || t.AskDecimals && rfc.KeyOf(loadErr) == "RFC_NO_AUTHORITY"
	if denied && t.AskDecimals {
		// It takes a call per currency, so runs share the answer for a while.
		s.decimals, loadErr = t.asked.Get("", func() (currency.Decimals, error) { return currency.Ask(ctx, t.client, t.parallel) })
		denied = slices.Contains([]string{"RFC_NO_AUTHORITY", "FU_NOT_FOUND"}, rfc.KeyOf(loadErr))
	}
	if loadErr != nil && !denied {
		return fmt.Errorf("the decimals of currencies: %w", loadErr)
	}
	for i := range s.schema.Fields {
		field := &s.schema.Fields[i]
		if field.Amount == "" {
			continue
		}
		business, err := s.decimals.BusinessType(field.Type)
		switch reference := table.Field(field.Name); {
		case err != nil:
			s.unresolved[field.Name] = err.Error()
		case loadErr != nil && (field.Currency != "" || !standard):
			s.unresolved[field.Name] = "the SAP user may not read TCURX, which holds each currency's decimals"
		case field.Currency != "" || standard:
			field.Type, field.Amount = business, batch.Business
			delete(s.unresolved, field.Name)
		case s.unresolved[field.Name] != "":
		case reference.RefField == "":
			s.unresolved[field.Name] = "SAP names no currency for it"
		default:
			s.unresolved[field.Name] = fmt.Sprintf("its currency is %s-%s, to which no key leads", reference.RefTable, reference.RefField)
		}
	}
	return nil
}
