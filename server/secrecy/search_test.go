// Package secrecy_test plants secrets in a whole Spile and searches all that comes out of it.
package secrecy_test

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

// formsOf returns the texts of which one is in anything that holds the secret.
func formsOf(secret string) []string {
	forms := []string{url.QueryEscape(secret), url.PathEscape(secret)}
	for _, raw := range []string{secret, inUTF16(secret, binary.LittleEndian), inUTF16(secret, binary.BigEndian)} {
		forms = append(forms, raw, hex.EncodeToString([]byte(raw)))
		// Base64 depends on where in a group of three bytes a text starts.
		for skip := range 3 {
			whole := []byte(raw[skip : skip+(len(raw)-skip)/3*3])
			forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
		}
	}
	return forms
}

// evidence collects what has come out, by its place.
type evidence struct {
	mu     sync.Mutex
	places map[string][]byte
}

func (e *evidence) add(place string, text []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.places == nil {
		e.places = map[string][]byte{}
	}
	e.places[place] = append(e.places[place], text...)
}

// foldCase leaves bytes that are no ASCII letters alone.
func foldCase(text []byte) string {
	folded := slices.Clone(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// search returns "NAME in PLACE" for each secret that it finds, in any letter case.
func (e *evidence) search(secrets map[string]string) (found []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	forms := map[string][]string{}
	for name, secret := range secrets {
		for _, form := range formsOf(secret) {
			forms[name] = append(forms[name], foldCase([]byte(form)))
		}
		forms[name] = slices.Compact(forms[name])
	}
	for _, place := range slices.Sorted(maps.Keys(e.places)) {
		text := foldCase(e.places[place])
		for name := range secrets {
			if slices.ContainsFunc(forms[name], func(form string) bool { return strings.Contains(text, form) }) {
				found = append(found, name+" in "+place)
			}
		}
	}
	return found
}

func TestTheSearchFindsEveryForm(t *testing.T) {
	t.Parallel()
	const secret = "s3cr3t/Of+The~Bank?>>"
	for _, before := range []string{"", "u", "u:"} {
		text := before + secret + "!"
		little, big := inUTF16(text, binary.LittleEndian), inUTF16(text, binary.BigEndian)
		for _, leak := range []string{
			text, strings.ToUpper(text), url.QueryEscape(text), url.PathEscape(text), little, big, fmt.Sprintf("%X", text), fmt.Sprintf("%x", little),
			base64.StdEncoding.EncodeToString([]byte(text)), base64.RawURLEncoding.EncodeToString([]byte(text)), base64.StdEncoding.EncodeToString([]byte(big)),
		} {
			var e evidence
			e.add("here", []byte("<"+leak+">"))
			require.Equal(t, []string{"it in here"}, e.search(map[string]string{"it": secret, "another": "s3cr3t/Of+The~Shop?>>"}), leak)
		}
	}
}
