package xmla

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/saphttp"
)

const (
	maxReply = 64 << 20
	maxDepth = 32
)

var errTooLarge = fmt.Errorf("the server's reply is larger than %d MB", maxReply>>20)

// fault is a server's refusal of a request.
type fault string

func (f fault) Error() string { return "the XMLA server refused: " + string(f) }

// result is the root element of a reply: rows of metadata, or axes and cells.
type result struct {
	Rows  []row  `xml:"row"`
	Axes  []axis `xml:"Axes>Axis"`
	Cells []cell `xml:"CellData>Cell"`
	// Analysis Services reports here what goes wrong once the reply has begun.
	Errors    []serverError `xml:"Messages>Error"`
	Exception *struct{}
}

// row holds the columns of all kinds of metadata that matter here.
type row struct {
	Catalog     string `xml:"CATALOG_NAME"`
	Cube        string `xml:"CUBE_NAME"`
	Description string `xml:"DESCRIPTION"`

	Dimension        string `xml:"DIMENSION_UNIQUE_NAME"`
	DimensionCaption string `xml:"DIMENSION_CAPTION"`
	DimensionOrdinal int    `xml:"DIMENSION_ORDINAL"`
	DimensionType    int    `xml:"DIMENSION_TYPE"`
	DefaultHierarchy string `xml:"DEFAULT_HIERARCHY"`

	Hierarchy     string `xml:"HIERARCHY_UNIQUE_NAME"`
	AllMember     string `xml:"ALL_MEMBER"`
	DefaultMember string `xml:"DEFAULT_MEMBER"`

	Level            string `xml:"LEVEL_UNIQUE_NAME"`
	LevelNumber      int    `xml:"LEVEL_NUMBER"`
	LevelCardinality int    `xml:"LEVEL_CARDINALITY"`

	Measure        string `xml:"MEASURE_UNIQUE_NAME"`
	MeasureCaption string `xml:"MEASURE_CAPTION"`
	Aggregator     int    `xml:"MEASURE_AGGREGATOR"`
	DataType       string `xml:"DATA_TYPE"`

	Variable          string `xml:"VARIABLE_NAME"`
	VariableHierarchy string `xml:"REFERENCE_HIERARCHY"`
}

type axis struct {
	Name   string  `xml:"name,attr"`
	Tuples []tuple `xml:"Tuples>Tuple"`
}

type tuple struct {
	Members []member `xml:"Member"`
}

type member struct{ UName, Caption string }

type cell struct {
	Ordinal        int `xml:"CellOrdinal,attr"`
	Value          value
	Currency, Unit string
}

type value struct {
	Text  string `xml:",chardata"`
	Error string `xml:"Error>Description"`
}

type serverError struct {
	Description string `xml:"Description,attr"`
}

type envelope struct {
	Body struct {
		Fault *struct {
			Text     string        `xml:"faultstring"`
			Mondrian string        `xml:"detail>error>desc"`
			Errors   []serverError `xml:"detail>Error"`
		}
		Discovered *result `xml:"DiscoverResponse>return>root"`
		Executed   *result `xml:"ExecuteResponse>return>root"`
	}
}

// readReply looks for a fault whatever the HTTP status, since Mondrian sends them with 200.
func readReply(body io.Reader, limit int64) (*result, error) {
	limited := &io.LimitedReader{R: body, N: limit}
	tokens := xml.NewDecoder(limited)
	tokens.CharsetReader = charset.NewReaderLabel
	var reply envelope
	err := xml.NewTokenDecoder(&guarded{tokens: tokens}).Decode(&reply)
	switch syntax, _ := errors.AsType[*xml.SyntaxError](err); {
	case err != nil && limited.N == 0:
		return nil, &connector.Error{Origin: connector.InSource, Err: errTooLarge}
	case errors.Is(err, io.ErrUnexpectedEOF), syntax != nil && syntax.Msg == "unexpected EOF":
		return nil, &connector.Error{Origin: connector.InNetwork, Passing: true, Err: errors.New("the XMLA server's reply was cut off")}
	case err != nil:
		return nil, malformed("%w", err)
	}
	if f := reply.Body.Fault; f != nil {
		return nil, refused(f.Errors, f.Text, f.Mondrian)
	}
	answer := cmp.Or(reply.Body.Discovered, reply.Body.Executed)
	switch {
	case answer == nil:
		return nil, malformed("it holds no result")
	case len(answer.Errors) > 0 || answer.Exception != nil:
		return nil, refused(answer.Errors, "it broke off its reply")
	}
	return answer, nil
}

func refused(details []serverError, texts ...string) error {
	for _, detail := range details {
		texts = append(texts, detail.Description)
	}
	return &connector.Error{Origin: connector.InSource, Err: fault(saphttp.Clip(strings.TrimSuffix(strings.Join(texts, ": "), ": ")))}
}

func malformed(format string, args ...any) error {
	return &connector.Error{Origin: connector.InSource, Err: fmt.Errorf("the XMLA server's reply cannot be used: "+format, args...)}
}

// guarded refuses what no XMLA reply holds.
type guarded struct {
	tokens *xml.Decoder
	depth  int
}

func (g *guarded) Token() (xml.Token, error) {
	token, err := g.tokens.Token()
	switch token.(type) {
	case xml.Directive:
		return nil, errors.New("it has a document type, which could define entities")
	case xml.StartElement:
		if g.depth++; g.depth > maxDepth {
			return nil, errors.New("it nests deeper than " + strconv.Itoa(maxDepth) + " elements")
		}
	case xml.EndElement:
		g.depth--
	}
	return token, err
}

// grid is a result as rows and columns. A cell that the server left out has no value.
type grid struct {
	columns, rows []tuple
	cells         []cell
}

func (r *result) grid() (grid, error) {
	var g grid
	hasRows := false
	for _, a := range r.Axes {
		switch a.Name {
		case "Axis0":
			g.columns = a.Tuples
		case "Axis1":
			g.rows, hasRows = a.Tuples, true
		}
	}
	if !hasRows {
		g.rows = []tuple{{}}
	}
	if len(g.columns)*len(g.rows) >= maxCells {
		return g, &connector.Error{Origin: connector.InSource, Err: errTooManyCells}
	}
	g.cells = make([]cell, len(g.columns)*len(g.rows))
	for _, c := range r.Cells {
		if c.Ordinal < 0 || c.Ordinal >= len(g.cells) {
			return g, malformed("cell %d is outside its axes", c.Ordinal)
		}
		g.cells[c.Ordinal] = c
	}
	return g, nil
}

// maxCells is where BW stops. A result of that size may have been cut.
const maxCells = 1_000_000

var errTooManyCells = errors.New("the server's reply has a million cells or more")

func (g grid) at(row, column int) cell { return g.cells[row*len(g.columns)+column] }
