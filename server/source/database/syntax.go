package database

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxQueryBytes bounds the text of a query.
const maxQueryBytes = 256 << 10

// Syntax is where a dialect's strings, quoted names and comments differ from standard SQL's.
type Syntax struct {
	// Quoted, if set, matches a string or name of the dialect's own at the start of a text. One that is
	// not closed must match to the end, where the database will refuse it.
	Quoted *regexp.Regexp
	// Tagged has strings that end with the $tag$ that they start with.
	Tagged bool
	// LineComment matches the start of a comment that lasts to the end of the line. Nil means --.
	LineComment *regexp.Regexp
	// NestedComments means that each /* inside a comment needs its own */.
	NestedComments bool
}

var (
	standardQuoted = regexp.MustCompile(`^(?:'[^']*'|"[^"]*")`)
	standardLine   = regexp.MustCompile(`^--`)
	dollarTag      = regexp.MustCompile(`^\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)
	word           = regexp.MustCompile(`^[A-Za-z_[:^ascii:]][\w$[:^ascii:]]*`)
	runnable       = regexp.MustCompile(`^/\*M?!`)
)

// oneSelect returns a query without its final semicolon, if nothing in it can reach outside the
// brackets that are put around it.
func (s *Syntax) oneSelect(query string) (string, error) {
	query = strings.TrimPrefix(query, "\ufeff")
	if len(query) > maxQueryBytes {
		return "", fmt.Errorf("a query can have %d bytes at most", maxQueryBytes)
	}
	if !utf8.ValidString(query) || strings.ContainsRune(query, 0) {
		return "", errors.New("the query is not UTF-8 text")
	}
	first, depth, end := "", 0, len(query)
	for at := 0; at < len(query); {
		size, blank, err := s.next(query[at:])
		token := query[at : at+size]
		switch {
		case err != nil:
		case blank:
		case token == ";":
			end = min(end, at)
		case end < at:
			err = errors.New("a second statement begins, and only one is allowed")
		case token == "(":
			depth++
		case token == ")":
			if depth--; depth < 0 {
				err = errors.New("a bracket is closed that was not opened")
			}
		case first == "":
			if first = strings.ToUpper(token); first != "SELECT" && first != "WITH" {
				err = fmt.Errorf("a query starts with SELECT or WITH, not %.40q", token)
			}
		}
		if err != nil {
			return "", fmt.Errorf("line %d: %w", 1+strings.Count(query[:at], "\n"), err)
		}
		at += size
	}
	switch {
	case first == "":
		return "", errors.New("there is no SELECT statement")
	case depth > 0:
		return "", errors.New("a bracket is not closed")
	}
	return query[:end], nil
}

// next returns the length of the first token, and whether that is white space or a comment.
func (s *Syntax) next(text string) (size int, blank bool, err error) {
	lineComment := standardLine
	if s.LineComment != nil {
		lineComment = s.LineComment
	}
	switch {
	case strings.IndexByte(" \t\r\n\f", text[0]) >= 0:
		return 1, true, nil
	case lineComment.MatchString(text):
		line, _, _ := strings.Cut(text, "\n")
		if strings.Contains(strings.TrimRight(line, "\r"), "\r") {
			// Databases differ in whether that ends the comment.
			return 0, false, errors.New("a comment holds a carriage return without a line feed")
		}
		return len(line), true, nil
	case runnable.MatchString(text):
		return 0, false, errors.New("comments that start with /*! hold code, and are not allowed")
	case strings.HasPrefix(text, "/*"):
		size, err = s.blockComment(text)
		return size, true, err
	}
	size, err = s.quoted(text)
	if size == 0 {
		size = max(1, len(word.FindString(text)))
	}
	return size, false, err
}

// quoted returns the length of the string or quoted name that text starts with, or 0.
func (s *Syntax) quoted(text string) (int, error) {
	if tag := dollarTag.FindString(text); s.Tagged && tag != "" {
		if inside, _, closed := strings.Cut(text[len(tag):], tag); closed {
			return len(inside) + 2*len(tag), nil
		}
		return 0, fmt.Errorf("the string that starts with %.40s is not closed", tag)
	}
	if s.Quoted != nil {
		if own := s.Quoted.FindString(text); own != "" {
			return len(own), nil
		}
	}
	// A doubled quote reads as two strings side by side, which comes to the same.
	size := len(standardQuoted.FindString(text))
	if size == 0 && (text[0] == '\'' || text[0] == '"') {
		return 0, errors.New("a quote is not closed")
	}
	return size, nil
}

func (s *Syntax) blockComment(text string) (int, error) {
	for at, depth := 2, 1; at+1 < len(text); at++ {
		switch pair := text[at : at+2]; {
		case pair == "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1, nil
			}
		case pair == "/*" && s.NestedComments:
			depth, at = depth+1, at+1
		}
	}
	return 0, errors.New("a comment is not closed")
}
