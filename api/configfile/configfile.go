// Package configfile reads and writes the YAML file of connections and pipelines.
package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/spile-hq/spile/api"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 2 << 20

// Read parses a file and replaces each ${NAME} in its values with getenv(NAME). The replacement
// follows the parsing, so a variable's value can hold any character. $${ stands for ${ itself.
func Read(r io.Reader, getenv func(string) string) (api.Config, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return api.Config{}, err
	}
	if len(text) > MaxBytes {
		return api.Config{}, fmt.Errorf("the file is larger than %d MB; split it", MaxBytes>>20)
	}
	document, err := onlyDocument(text)
	if err != nil {
		return api.Config{}, withPastingHint(err, text)
	}
	err = eachValue(document, func(node *yaml.Node) error { return expand(node, getenv) })
	if err != nil {
		return api.Config{}, err
	}
	var config api.Config
	if err := document.Decode(&config); err != nil {
		return api.Config{}, reword(err)
	}
	return config, nil
}

// Write writes a file that [Read] reads back as the same configuration.
func Write(w io.Writer, config api.Config) error {
	// The YAML library's own way to a tree fails on some texts of several lines.
	encoded, err := json.Marshal(config)
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(encoded, &document); err != nil {
		return err
	}
	restyle(&document)
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(&document), encoder.Close())
}

// restyle turns JSON into YAML as a person writes it, and escapes what looks like a variable.
func restyle(node *yaml.Node) {
	node.Value = strings.ReplaceAll(node.Value, "${", "$${")
	// A bare << would merge a mapping.
	if node.Kind != yaml.SequenceNode && !strings.Contains(node.Value, "\n") && node.Value != "<<" {
		node.Style = 0
	}
	for i, child := range node.Content {
		key := child.Value
		restyle(child)
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Value = key // Keys hold no variables.
		}
	}
}

// onlyDocument parses the text twice, because only a decoder of text can refuse unknown fields.
func onlyDocument(text []byte) (*yaml.Node, error) {
	nodes, strict := yaml.NewDecoder(bytes.NewReader(text)), yaml.NewDecoder(bytes.NewReader(text))
	strict.KnownFields(true)
	var only *yaml.Node
	for {
		var document yaml.Node
		if err := nodes.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, reword(err)
		}
		if err := strict.Decode(&api.Config{}); err != nil {
			return nil, reword(err)
		}
		switch {
		case isNull(document.Content[0]):
		case only != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts here; keep everything in one", document.Line)
		default:
			only = &document
		}
	}
	if only == nil {
		return nil, errors.New("the file is empty; it should hold connections and pipelines")
	}
	return only, nil
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// eachValue visits the scalars that are not keys. An alias is visited where it is defined.
func eachValue(node *yaml.Node, visit func(*yaml.Node) error) error {
	if node.Kind == yaml.ScalarNode {
		return visit(node)
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			continue
		}
		if node.Kind == yaml.SequenceNode && isNull(child) {
			return fmt.Errorf("line %d: a list holds an empty item; a name such as NULL needs quotes", child.Line)
		}
		if err := eachValue(child, visit); err != nil {
			return err
		}
	}
	return nil
}

var reference = regexp.MustCompile(`\$\$\{|\$\{(?:(\w+)\})?`)

func expand(node *yaml.Node, getenv func(string) string) error {
	// YAML takes the start of "where: !BLOCKED" for a tag, and would drop the condition.
	if node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" {
		return fmt.Errorf("line %d: a value that starts with ! needs quotes", node.Line)
	}
	if !strings.Contains(node.Value, "${") {
		return nil
	}
	var problems []error
	node.Tag = "!!str"
	node.Value = reference.ReplaceAllStringFunc(node.Value, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := strings.Trim(match, "${}")
		if name == "" {
			problems = append(problems, fmt.Errorf("line %d: write a variable as ${NAME}, or $${ for the text ${", node.Line))
			return ""
		}
		// An empty value would silently keep an old password or drop a condition.
		value := getenv(name)
		if value == "" {
			problems = append(problems, fmt.Errorf("line %d: the variable %s is empty or not set", node.Line, name))
		}
		return value
	})
	return errors.Join(problems...)
}

// rewordings put the parser's messages in the file's terms. They also drop the quoted start of a
// misplaced value, which may be a password.
var rewordings = []struct {
	pattern *regexp.Regexp
	words   string
}{
	{regexp.MustCompile(`^yaml: (unmarshal errors:\n +)?`), ""},
	{regexp.MustCompile(`\n +line `), "\nline "},
	{regexp.MustCompile(`field (.*) not found in type \S+`), `there is no setting "$1" here`},
	{regexp.MustCompile(`cannot unmarshal .* into \[\]string`), "expected a list, such as [A, B]"},
	{regexp.MustCompile(`cannot unmarshal .* into string`), "expected a single value; one that starts with [ or { needs quotes"},
	{regexp.MustCompile(`cannot unmarshal .* into \S+`), "expected settings in the form name: value"},
	{regexp.MustCompile(`unknown anchor '.*' referenced`), "a value that starts with * needs quotes, or an anchor of that name"},
	{regexp.MustCompile(`did not find expected ',' or '}'`), `$0; between braces, "$${NAME}" and URLs need quotes`},
	{regexp.MustCompile(`found character that cannot start any token`), "$0; indent with spaces, and quote a value that starts with @ or %"},
	{regexp.MustCompile(`(invalid|incomplete) .*UTF-8 .*`), "the file is not UTF-8; save it as that"},
}

func reword(err error) error {
	message := err.Error()
	for _, rewording := range rewordings {
		message = rewording.pattern.ReplaceAllString(message, rewording.words)
	}
	return errors.New(message)
}

// withPastingHint points at what pasting from a page leaves behind, and the parser does not name.
func withPastingHint(err error, text []byte) error {
	for _, trace := range [][2]string{{"```", "a Markdown fence (```)"}, {"\u00a0", "a non-breaking space, which is no blank in YAML"}} {
		if before, _, found := bytes.Cut(text, []byte(trace[0])); found {
			return fmt.Errorf("%w\nline %d holds %s", err, bytes.Count(before, []byte("\n"))+1, trace[1])
		}
	}
	return err
}
