package xmla

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/saphttp"
)

const namespace = "urn:schemas-microsoft-com:xml-analysis"

// client speaks XMLA 1.1 to one endpoint.
type client struct {
	post func(ctx context.Context, header http.Header, body []byte, read func(*http.Response) error) error
	// dataSource is the property DataSourceInfo, which a server with several needs.
	dataSource string
	// bw selects SAP's dialect.
	bw bool
}

// list is a PropertyList or a RestrictionList. Empty values are left out.
type list map[string]string

func (l list) String() string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if l[name] != "" {
			out.WriteString(element(name, l[name]))
		}
	}
	return out.String()
}

func element(name, text string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text)) // A buffer takes every write.
	return fmt.Sprintf("<%s>%s</%[1]s>", name, &escaped)
}

// discover returns the rows of one kind of metadata. The cube, or both it and the catalog, may be empty.
func (c *client) discover(ctx context.Context, requestType, catalog, cube string) ([]row, error) {
	restrictions := list{"CATALOG_NAME": catalog, "CUBE_NAME": cube}
	result, err := c.call(ctx, "Discover", element("RequestType", requestType)+
		fmt.Sprintf("<Restrictions><RestrictionList>%s</RestrictionList></Restrictions>", restrictions), list{"Catalog": catalog, "Format": "Tabular"})
	if err != nil {
		return nil, err
	}
	return result.Rows, nil
}

func (c *client) execute(ctx context.Context, catalog, statement string) (*result, error) {
	return c.call(ctx, "Execute", "<Command>"+element("Statement", statement)+"</Command>",
		list{"Catalog": catalog, "Format": "Multidimensional", "AxisFormat": "TupleFormat"})
}

func (c *client) call(ctx context.Context, method, content string, properties list) (answer *result, err error) {
	properties["DataSourceInfo"] = c.dataSource
	body := fmt.Appendf(nil, `%s<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/"><soap:Body><%s xmlns=%q>%s`+
		`<Properties><PropertyList>%s</PropertyList></Properties></%[2]s></soap:Body></soap:Envelope>`, xml.Header, method, namespace, content, properties)
	header := http.Header{"Content-Type": {"text/xml; charset=utf-8"}, "Soapaction": {`"` + namespace + ":" + method + `"`}}
	// A refusal is the answer of a server that has accepted the logon, so it stays out of the exchange's own error.
	var refusal error
	err = c.post(ctx, header, body, func(response *http.Response) error {
		answer, refusal = readResponse(response)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	connector.Pulse(ctx)
	return answer, refusal
}

// noService is the answer of a web server that has no XMLA at the address, or none for this user.
type noService struct{ summary string }

func (e noService) Error() string { return "the server offers no XMLA at this address: " + e.summary }

func readResponse(response *http.Response) (*result, error) {
	status := response.StatusCode
	if strings.Contains(response.Header.Get("Content-Type"), "xml") && (status == http.StatusOK || status == http.StatusInternalServerError) {
		return readReply(response.Body, maxReply)
	}
	page := saphttp.ReadPage(response, response.Body)
	if status < http.StatusInternalServerError && !page.Unavailable {
		return nil, &connector.Error{Origin: connector.InSettings, Err: noService{page.Summary},
			Advice: "Check the address. In BW, activate " + bwPath + " in transaction SICF."}
	}
	return nil, &connector.Error{Origin: connector.InSource, Passing: page.Unavailable, Err: fmt.Errorf("the XMLA server answered %s", page.Summary)}
}
