package api

// Field describes a column of an object.
type Field struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Kind        string `json:"kind" enum:"text,bytes,bool,int32,int64,float64,decimal,decimal-text,date,time,timestamp"`
	Type        string `json:"type" example:"decimal(16,3)"`
	SourceType  string `json:"source_type,omitempty" example:"CURR 13,2"`
	Key         bool   `json:"key,omitempty"`
	InfoObject  string `json:"info_object,omitempty"`
	Amount      string `json:"amount,omitempty" enum:"business,stored"`
	Currency    string `json:"currency,omitempty" doc:"The column that holds this amount's currency."`
	Unit        string `json:"unit,omitempty" doc:"The column that holds this quantity's unit."`
	Masked      string `json:"masked,omitempty" enum:"mask,hash" doc:"How a masking rule of the connection replaces its values."`
}

// Preview is the first rows of an object.
type Preview struct {
	Fields []Field     `json:"fields"`
	Rows   [][]*string `json:"rows" doc:"Every value as text, or null."`
	Faults []CellFault `json:"faults,omitempty"`
	Notes  []string    `json:"notes,omitempty"`
	// Profile has an entry for each field.
	Profile []ColumnProfile `json:"profile,omitempty" doc:"One for each field. It covers the rows of this preview only."`
}

// ColumnProfile sums up one column of a preview's rows.
type ColumnProfile struct {
	Nulls    int     `json:"nulls"`
	Bad      int     `json:"bad,omitempty" doc:"Cells with a fault. They count as neither null nor value."`
	Distinct int     `json:"distinct" doc:"How many different values there are, null aside."`
	Min      *string `json:"min,omitempty" doc:"The lowest value, exactly. Text is ordered by its bytes."`
	Max      *string `json:"max,omitempty" doc:"The highest value."`
}

// CellFault marks a cell of a preview whose value is damaged or impossible.
type CellFault struct {
	Row    int    `json:"row"`
	Column int    `json:"column"`
	Raw    string `json:"raw"`
	Reason string `json:"reason"`
}

// Property is one fact about an object.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
