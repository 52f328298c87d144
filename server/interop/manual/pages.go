// Package manual reads the README, the changelog and the pages under docs, for the tests that keep them true.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Page is one Markdown file.
type Page struct {
	// Path counts from the root of the repository.
	Path    string
	Anchors []string
	Links   []string
	Blocks  []Block
}

// Block is fenced code. Its first line can say more than the language, as in "sh needs: root".
type Block struct {
	Language string
	// Needs is what keeps a test from running the block.
	Needs string
	// From is the file that the block quotes.
	From string
	Code string
}

// Pages returns every page of the repository at root.
func Pages(t testing.TB, root string) (pages []Page) {
	t.Helper()
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "docs/*.md", "docs/*/*.md"} {
		files, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, files, pattern)
		for _, file := range files {
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			page := Parse(source)
			page.Path, err = filepath.Rel(root, file)
			require.NoError(t, err)
			pages = append(pages, page)
		}
	}
	return pages
}

// Parse reads Markdown as GitHub does.
func Parse(source []byte) (page Page) {
	repeats := map[string]int{}
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			anchor := Anchor(string(node.Lines().Value(source)))
			if repeats[anchor]++; repeats[anchor] > 1 {
				anchor += "-" + strconv.Itoa(repeats[anchor]-1)
			}
			page.Anchors = append(page.Anchors, anchor)
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Image:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.FencedCodeBlock:
			block := Block{Language: string(node.Language(source)), Code: string(node.Lines().Value(source))}
			if node.Info != nil {
				info := string(node.Info.Value(source))
				_, block.Needs, _ = strings.Cut(info, " needs: ")
				_, block.From, _ = strings.Cut(info, " from: ")
			}
			page.Blocks = append(page.Blocks, block)
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			visit(child)
		}
	}
	visit(goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source)))
	return page
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)

// Anchor returns the fragment by which GitHub links to a heading.
func Anchor(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}
