package soap

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/asxml"
	"github.com/spile-hq/spile/server/sap/rfc"
)

func serveWSDL(w http.ResponseWriter, r *http.Request, service rfc.Service) {
	query := r.URL.Query()
	function, _, ok := service.Lookup(strings.ToUpper(query.Get("services")))
	if !ok {
		http.Error(w, "services must name a remote-enabled function module", http.StatusNotFound)
		return
	}
	address := url.URL{Scheme: "http", Host: r.Host, Path: Path}
	if r.TLS != nil || r.URL.Scheme == "https" {
		address.Scheme = "https"
	}
	if client := query.Get("sap-client"); client != "" {
		address.RawQuery = url.Values{"sap-client": {client}}.Encode()
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, WSDL(function, address.String()))
}

// wsdlFrame takes the function's element name, the schema's content and the address.
const wsdlFrame = xmlDeclaration + `
<definitions targetNamespace="` + functionNamespace + `" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s0="` + functionNamespace +
	`" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/">
<types><xsd:schema targetNamespace="` + functionNamespace + `">%[2]s</xsd:schema></types>
<message name="%[1]sInput"><part name="parameters" element="s0:%[1]s"/></message>
<message name="%[1]sOutput"><part name="parameters" element="s0:%[1]s.Response"/></message>
<portType name="%[1]sPortType"><operation name="%[1]s"><input message="s0:%[1]sInput"/><output message="s0:%[1]sOutput"/></operation></portType>
<binding name="%[1]sBinding" type="s0:%[1]sPortType"><soap:binding style="document" transport="http://schemas.xmlsoap.org/soap/http"/>
<operation name="%[1]s"><soap:operation soapAction="http://www.sap.com/%[1]s"/>
<input><soap:body use="literal"/></input><output><soap:body use="literal"/></output></operation></binding>
<service name="%[1]sService"><documentation>SAP Service %[1]s via SOAP</documentation>
<port name="%[1]sPortType" binding="s0:%[1]sBinding"><soap:address location="%[3]s"/></port></service>
</definitions>
`

// WSDL describes a function served at an address, in SAP's document/literal form.
func WSDL(function *rfc.Function, address string) string {
	name := asxml.EscapeName(function.Name)
	s := schema{named: map[string]string{}}
	messages := s.message(name, function, rfc.Export) + s.message(name+responseSuffix, function, rfc.Import)
	return fmt.Sprintf(wsdlFrame, name, messages+s.types.String(), escaped(address))
}

// schema collects the named types that elements refer to.
type schema struct {
	types strings.Builder
	named map[string]string
}

func (s *schema) message(name string, function *rfc.Function, otherWay rfc.Direction) string {
	var elements strings.Builder
	for _, p := range function.Parameters {
		if p.Direction == otherWay {
			continue
		}
		occurs := ""
		if p.Direction == rfc.Tables || p.Optional && otherWay == rfc.Export {
			occurs = optional
		}
		elements.WriteString(s.element(p.Name, p.Type, occurs))
	}
	return `<xsd:element name="` + name + `"><xsd:complexType><xsd:all>` + elements.String() + `</xsd:all></xsd:complexType></xsd:element>`
}

const optional = ` minOccurs="0"`

var builtinTypes = map[abap.Kind]string{
	abap.Int1: "unsignedByte", abap.Int2: "short", abap.Int4: "int", abap.Int8: "long", abap.Float: "double",
	abap.XString: "base64Binary", abap.String: "string", abap.UTCLong: "string", abap.DecFloat16: "string", abap.DecFloat34: "string",
}

func (s *schema) element(name string, t *abap.Type, occurs string) string {
	start := `<xsd:element name="` + asxml.EscapeName(name) + `"` + occurs
	if builtin, ok := builtinTypes[t.Kind]; ok {
		return start + ` type="xsd:` + builtin + `"/>`
	}
	typeName, tag, content := s.definition(t)
	// A type has no name, or shares it with a different one, only outside the dictionary.
	if known, taken := s.named[typeName]; typeName == "" || taken && known != content {
		return start + "><" + tag + ">" + content + "</" + tag + "></xsd:element>"
	} else if !taken {
		s.named[typeName] = content
		s.types.WriteString("<" + tag + ` name="` + typeName + `">` + content + "</" + tag + ">")
	}
	return start + ` type="s0:` + typeName + `"/>`
}

func (s *schema) definition(t *abap.Type) (name, tag, content string) {
	restricted := func(name, base, facets string) (string, string, string) {
		return name, "xsd:simpleType", `<xsd:restriction base="xsd:` + base + `">` + facets + `</xsd:restriction>`
	}
	facet := func(name string, value int) string { return fmt.Sprintf(`<xsd:%s value="%d"/>`, name, value) }
	switch t.Kind {
	case abap.Char:
		return restricted("", "string", facet("maxLength", t.Length))
	case abap.Numc:
		return restricted("", "string", facet("maxLength", t.Length)+`<xsd:pattern value="\d*"/>`)
	case abap.Packed:
		return restricted("", "decimal", facet("totalDigits", t.Length|1)+facet("fractionDigits", t.Decimals))
	case abap.Raw:
		return restricted("", "base64Binary", facet("maxLength", t.Length))
	case abap.Date: // xsd:date has no 0000-00-00.
		return restricted("date", "string", `<xsd:pattern value="....-..-.."/>`)
	case abap.Time:
		return restricted("time", "string", `<xsd:pattern value="..:..:.."/>`)
	case abap.TableOf:
		content = s.element("item", t.Row, optional+` maxOccurs="unbounded"`)
	}
	for _, field := range t.Fields {
		content += s.element(field.Name, field.Type, optional)
	}
	return asxml.EscapeName(t.Name), "xsd:complexType", "<xsd:sequence>" + content + "</xsd:sequence>"
}
