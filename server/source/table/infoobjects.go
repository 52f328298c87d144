package table

import "github.com/spile-hq/spile/server/sap/bw"

// DetailsOf returns what the InfoObjects behind a table's columns say about them, by column name.
func DetailsOf(infoObjects map[string]*bw.InfoObject) map[string]Detail {
	columns := map[string]string{}
	for column, object := range infoObjects {
		columns[object.Name] = column
	}
	details := map[string]Detail{}
	for column, object := range infoObjects {
		details[column] = Detail{
			InfoObject: object.Name, Description: object.Text, Measure: object.Summed,
			Reference: columns[object.Unit], FixedCurrency: object.FixedCurrency,
		}
	}
	return details
}
