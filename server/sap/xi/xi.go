// Package xi sends messages to the plain HTTP adapter of SAP XI and PI.
package xi

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/spile-hq/spile/server/sap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Path is the adapter's.
const Path = "/sap/xi/adapter_plain"

// The qualities of service.
const (
	BestEffort         = "BE"
	ExactlyOnce        = "EO"
	ExactlyOnceInOrder = "EOIO"
)

// Sender names who sends, and how.
type Sender struct {
	Namespace, Interface, Service string
	// Party, Agency and Scheme may be empty.
	Party, Agency, Scheme string
	QoS                   string
	// Queue is for [ExactlyOnceInOrder].
	Queue string
}

// The adapter wants more escaped than a URL needs.
var furtherEscapes = strings.NewReplacer("-", "%2D", ".", "%2E", "+", "%20")

func (s Sender) query(id string) string {
	if s.QoS == BestEffort {
		id = ""
	}
	var query []string
	for _, parameter := range [][2]string{
		{"namespace", s.Namespace}, {"interface", s.Interface}, {"service", s.Service}, {"party", s.Party},
		{"agency", s.Agency}, {"scheme", s.Scheme}, {"qos", s.QoS}, {"queueid", s.Queue}, {"msgguid", id},
	} {
		if parameter[1] != "" {
			query = append(query, parameter[0]+"="+furtherEscapes.Replace(url.QueryEscape(parameter[1])))
		}
	}
	return strings.Join(query, "&")
}

// Error is an answer other than the adapter's 200.
type Error struct {
	Status int `xml:"-"`
	// Category and Code are empty unless the answer is the adapter's own error document.
	Category       string
	Code           string
	P1, P2, P3, P4 string
	AdditionalText string
	Stack          string
}

func (e *Error) Error() string {
	if e.Code == "" {
		return fmt.Sprintf("the answer is HTTP %d (%s), without a word from the adapter", e.Status, http.StatusText(e.Status))
	}
	details := strings.Fields(strings.Join([]string{e.Code, e.P1, e.P2, e.P3, e.P4, e.AdditionalText, e.Stack}, " "))
	return fmt.Sprintf("the adapter answers HTTP %d: %.600s", e.Status, strings.Join(details, " "))
}

const maxAnswer = 1 << 20

// Send posts a message once. id is 32 hex digits, by which the adapter knows a repeat unless the quality
// is [BestEffort]. With the other qualities, nil means only that the adapter has stored the message.
func Send(ctx context.Context, system *sap.System, sender Sender, id string, message []byte) error {
	if system.HTTP == nil {
		return &rfc.Error{Failure: rfc.Invalid, Text: "the plain adapter runs over HTTP: add http_url to this connection, or use a sap+https URL"}
	}
	return system.Exchange(ctx, func(ctx context.Context) error {
		response, err := system.HTTP.Do(ctx, http.MethodPost, &url.URL{Path: Path, RawQuery: sender.query(id)},
			http.Header{"Content-Type": {"text/xml; charset=utf-8"}}, bytes.NewReader(message))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		// The status decides, so a body that is cut off only explains less.
		answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
		if response.StatusCode == http.StatusOK {
			return nil
		}
		return readError(response.StatusCode, answer)
	})
}

// readError finds the error element, which may stand in an envelope.
func readError(status int, answer []byte) *Error {
	decoder := xml.NewDecoder(bytes.NewReader(answer))
	for {
		token, err := decoder.Token()
		if err != nil {
			return &Error{Status: status}
		}
		e := &Error{Status: status}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "Error" && decoder.DecodeElement(e, &start) == nil {
			return e
		}
	}
}
