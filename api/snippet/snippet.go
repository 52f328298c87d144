// Package snippet writes a call of the API as a shell command, and a configuration as YAML, for a
// person to copy. Secrets stand in both as variables.
package snippet

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/configfile"
)

// Writer writes snippets that share their variables. Its zero value is ready for use.
type Writer struct {
	// mark is random, so that no text a person types is taken for a variable.
	mark      string
	variables []string
}

var notInName = regexp.MustCompile(`[^A-Z0-9]+`)

// Secret returns what to put in place of a secret, which is then written as a variable named after the words.
func (w *Writer) Secret(words ...string) string {
	if w.mark == "" {
		w.mark = "X" + rand.Text()
	}
	name := strings.Trim(notInName.ReplaceAllString(strings.ToUpper(strings.Join(words, "_")), "_"), "_")
	if name == "" || name[0] <= '9' {
		name = "SECRET_" + name
	}
	if !slices.Contains(w.variables, name) {
		w.variables = append(w.variables, name)
	}
	return w.standIn(name)
}

func (w *Writer) standIn(variable string) string { return w.mark + variable + w.mark }

// Variables names the variables of the secrets.
func (w *Writer) Variables() []string { return w.variables }

// YAML returns a file for spile apply.
func (w *Writer) YAML(config api.Config) (string, error) {
	var file strings.Builder
	err := configfile.Write(&file, config)
	text := file.String()
	for _, name := range w.variables {
		text = strings.ReplaceAll(text, w.standIn(name), "${"+name+"}")
	}
	return text, err
}

// recorder keeps a request instead of sending it.
type recorder struct {
	method, address string
	body            []byte
}

var errRecorded = errors.New("recorded")

func (r *recorder) RoundTrip(request *http.Request) (_ *http.Response, err error) {
	defer request.Body.Close()
	r.method, r.address = request.Method, request.URL.RequestURI()
	if r.body, err = io.ReadAll(request.Body); err != nil {
		return nil, err
	}
	return nil, errRecorded
}

// Curl returns a command for a POSIX shell that makes the request which call makes with the
// client. Nothing is sent. The command reads SPILE_SERVER and SPILE_TOKEN, as spile itself does.
func (w *Writer) Curl(call func(*api.Client) error) (string, error) {
	client, err := api.NewClient("http://spile.invalid", "")
	if err != nil {
		return "", err
	}
	var request recorder
	client.HTTP.Transport = &request
	if err := call(client); !errors.Is(err, errRecorded) {
		return "", errors.Join(errors.New("the call made no request"), err)
	}
	lines := []string{
		fmt.Sprintf(`curl -sS --fail-with-body -X %s "${SPILE_SERVER}"%s`, request.method, quote(request.address)),
		`-H "Authorization: Bearer ${SPILE_TOKEN}"`,
	}
	if len(request.body) == 0 {
		return strings.Join(lines, continued), nil
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, bytes.TrimSpace(request.body), "", "  "); err != nil {
		return "", err
	}
	body := readable.Replace(indented.String())
	lines = append(lines, `-H 'Content-Type: application/json'`)
	if len(w.variables) == 0 {
		return strings.Join(append(lines, "--data-raw "+quote(body)), continued), nil
	}
	// A shell alone would put a secret's quotes and line ends into the JSON as they are.
	jq := "jq -n"
	for _, name := range w.variables {
		jq += fmt.Sprintf(` --arg %s "${%[1]s:?}"`, name)
		body = strings.ReplaceAll(body, `"`+w.standIn(name)+`"`, "$"+name)
	}
	return jq + " " + quote(body) + " |\n" + strings.Join(append(lines, "--data-binary @-"), continued), nil
}

const continued = " \\\n  "

// readable undoes the escapes that JSON needs only inside HTML. The first pair passes over an escaped backslash.
var readable = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// quote makes one word of text, in which a shell expands nothing.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
