package views

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views/ui"
)

// positionFacts lists the values in a source's position under their names. It reads token by
// token because a long position is cut short, which a last fact then says.
func positionFacts(position string) []api.Property {
	if position == "" {
		return nil
	}
	reader := positionReader{Decoder: json.NewDecoder(strings.NewReader(position))}
	reader.UseNumber()
	if err := reader.read(""); err != nil {
		return append(reader.facts, api.Property{Name: "…", Value: "The rest is not shown."})
	}
	return reader.facts
}

type positionReader struct {
	*json.Decoder
	facts []api.Property
}

func (r *positionReader) read(name string) error {
	token, err := r.Token()
	if err != nil {
		return err
	}
	opening, nested := token.(json.Delim)
	if !nested {
		// A number that the cut runs through would show as a smaller one.
		if rest, _ := io.ReadAll(r.Buffered()); bytes.HasPrefix(rest, []byte("…")) {
			return io.ErrUnexpectedEOF
		}
		if token != nil && token != "" {
			label := ui.Capital(strings.TrimSpace(strings.ReplaceAll(name, "_", " ")))
			r.facts = append(r.facts, api.Property{Name: cmp.Or(label, "Value"), Value: fmt.Sprint(token)})
		}
		return nil
	}
	for i := 1; r.More(); i++ {
		member := json.Token(strconv.Itoa(i))
		if opening == '{' {
			if member, err = r.Token(); err != nil {
				return err
			}
		}
		if err := r.read(fmt.Sprint(name, " ", member)); err != nil {
			return err
		}
	}
	_, err = r.Token()
	return err
}
