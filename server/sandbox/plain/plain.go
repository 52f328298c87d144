// Package plain simulates the plain HTTP adapter of SAP XI and PI.
package plain

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Call is the name under which faults and counters see a request to the adapter.
const Call = "XI_ADAPTER_PLAIN"

// The sender service and namespace of the interfaces that are set up from the start.
const (
	Service   = "SPILE"
	Namespace = "urn:spile.example:sales-orders"
)

const (
	maxMessage = 64 << 20
	// maxKept bounds the payloads that are kept. Past it, messages are listed without theirs.
	maxKept = 64 << 20
)

// Interface is a sender's interface for which there is a receiver.
type Interface struct {
	Namespace, Name, Service string
	// Receive, if set, stands for the mapping and the receiver. It is called for one message at a time.
	Receive func(Message) error
}

// Message is one that the adapter took.
type Message struct {
	ID, Interface, QoS, Queue string
	Size                      int
	Body                      []byte
	// Failure says why the message did not reach its receiver. Only a sender with BE hears of it.
	Failure string
}

// Adapter is safe for concurrent use.
type Adapter struct {
	mu         sync.Mutex
	interfaces []Interface
	messages   []Message
	ids        map[string]bool
	// stopped holds the queues behind a message that failed.
	stopped map[string]bool
	kept    int
}

// New returns an adapter that knows the interface SalesOrder_Out.
func New() *Adapter {
	return &Adapter{
		interfaces: []Interface{{Namespace: Namespace, Name: "SalesOrder_Out", Service: Service}},
		ids:        map[string]bool{}, stopped: map[string]bool{},
	}
}

// Define adds an interface, or replaces the one of the same sender.
func (a *Adapter) Define(i Interface) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.interfaces = slices.Insert(a.interfaces, 0, i)
}

// Messages returns what was taken, in order.
func (a *Adapter) Messages() []Message {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.messages)
}

// Refusal is the adapter's error document.
type Refusal struct {
	XMLName        xml.Name `xml:"SAP:Error"`
	Namespace      string   `xml:"xmlns:SAP,attr"`
	Category       string   `xml:"SAP:Category"`
	Code           string   `xml:"SAP:Code"`
	P1             string   `xml:"SAP:P1"`
	AdditionalText string   `xml:"SAP:AdditionalText"`
	Stack          string   `xml:"SAP:Stack"`
	Retry          string   `xml:"SAP:Retry"`
}

// Refuse returns an error document.
func Refuse(code, text string) *Refusal {
	return &Refusal{Namespace: "http://sap.com/xi/XI/Message/30", Category: "XIAdapter", Code: code, Stack: text, Retry: "N"}
}

func (r *Refusal) Error() string { return r.Code + ": " + r.Stack }

// Write answers a request with the document.
func (r *Refusal) Write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(http.StatusInternalServerError)
	_ = xml.NewEncoder(w).Encode(r) // The sender may have left.
}

var (
	idForm    = regexp.MustCompile(`^[0-9A-F]{32}$`)
	queueForm = regexp.MustCompile(`^[A-Z0-9_/-]{1,16}$`)
)

// Take handles a request of a user who is logged on, and returns its status or a [*Refusal].
func (a *Adapter) Take(r *http.Request) (status int, err error) {
	query := map[string]string{}
	for name, values := range r.URL.Query() {
		query[strings.ToLower(name)] = values[0]
	}
	from := Interface{Namespace: query["namespace"], Name: query["interface"], Service: cmp.Or(query["service"], query["bs"])}
	m := Message{ID: strings.ToUpper(query["msgguid"]), Interface: from.Name, QoS: cmp.Or(query["qos"], "BE")}
	if m.QoS == "EOIO" {
		m.Queue = query["queueid"]
	}
	if m.ID == "" || m.QoS == "BE" {
		m.ID = fmt.Sprintf("%X", rand.Text()[:16])
	}
	m.Body, err = io.ReadAll(http.MaxBytesReader(nil, r.Body, maxMessage))
	switch m.Size = len(m.Body); {
	case err != nil:
		return 0, Refuse("PAYLOAD", err.Error())
	case m.Size == 0:
		return http.StatusNoContent, nil
	case strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/"):
		return 0, Refuse("PAYLOAD", "Multipart documents are not supported")
	case from.Namespace == "" || from.Name == "" || from.Service == "":
		return 0, Refuse("URL_PARAMETER", "The namespace, interface and service of the sender are required")
	case !slices.Contains([]string{"BE", "EO", "EOIO"}, m.QoS), !idForm.MatchString(m.ID), m.QoS == "EOIO" && !queueForm.MatchString(m.Queue):
		return 0, Refuse("URL_PARAMETER", "qos, msgguid or queueid is not valid")
	}
	return http.StatusOK, a.store(from, m)
}

func (a *Adapter) store(from Interface, m Message) error {
	failure := checkRoot(m.Body)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ids[m.ID] {
		// What SAP says here is not documented, so nothing in it marks a repeat.
		return Refuse("PERSIST", "The message could not be stored")
	}
	at := slices.IndexFunc(a.interfaces, func(i Interface) bool {
		return i.Namespace == from.Namespace && i.Name == from.Name && i.Service == from.Service
	})
	switch {
	case a.stopped[m.Queue]:
		failure = errors.New("the queue waits behind a message that failed")
	case at < 0:
		failure = errors.New("no receiver could be determined")
	case failure == nil && a.interfaces[at].Receive != nil:
		failure = a.interfaces[at].Receive(m)
	}
	if failure != nil {
		m.Failure, a.stopped[m.Queue] = failure.Error(), m.Queue != ""
	}
	if a.kept += m.Size; a.kept > maxKept {
		m.Body = nil
	}
	a.ids[m.ID], a.messages = true, append(a.messages, m)
	if failure != nil && m.QoS == "BE" {
		return Refuse("DELIVERY", m.Failure)
	}
	return nil
}

// checkRoot looks at the start only, as a cheap stand-in for a mapping.
func checkRoot(body []byte) error {
	for decoder := xml.NewDecoder(bytes.NewReader(body)); ; {
		token, err := decoder.Token()
		if _, isRoot := token.(xml.StartElement); isRoot {
			return nil
		} else if err != nil {
			return errors.New("the mapping cannot read the payload as XML")
		}
	}
}
