package manual_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/manual"
)

const root = "../../.."

// target returns the file and the anchor that a link on a page leads to.
func target(page manual.Page, link string) (file, anchor string) {
	file, anchor, _ = strings.Cut(link, "#")
	if file == "" {
		return page.Path, anchor
	}
	return path.Join(path.Dir(page.Path), file), anchor
}

func TestParse(t *testing.T) {
	t.Parallel()
	page := manual.Parse([]byte("# SAP's `own` SDK\n\n## Limits\n\n## Limits\n\n| A |\n|---|\n| [b](b.md#c) `[no](link)` |\n\n" +
		"![picture](d.png)\n\n```sh needs: root\n# no heading\n```\n"))
	require.Equal(t, manual.Page{
		Anchors: []string{"saps-own-sdk", "limits", "limits-1"},
		Links:   []string{"b.md#c", "d.png"},
		Blocks:  []manual.Block{{Language: "sh", Needs: "root", Code: "# no heading\n"}},
	}, page)
}

func TestLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manual.Pages(t, root)
	anchors := map[string][]string{}
	for _, page := range pages {
		anchors[page.Path] = page.Anchors
	}
	for _, page := range pages {
		for _, link := range page.Links {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			file, anchor := target(page, link)
			if _, err := os.Stat(filepath.Join(root, file)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.Path, link)
			} else if anchor != "" && !slices.Contains(anchors[file], anchor) {
				t.Errorf("%s links to %s, but there is no such heading", page.Path, link)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	t.Parallel()
	const index = "docs/README.md"
	listed := []string{index, "README.md"}
	pages := manual.Pages(t, root)
	for _, page := range pages {
		if page.Path == index {
			for _, link := range page.Links {
				file, _ := target(page, link)
				listed = append(listed, file)
			}
		}
	}
	for _, page := range pages {
		assert.True(t, slices.Contains(listed, page.Path), "%s is missing from %s", page.Path, index)
	}
}

func TestNoCommandEscapesItsTest(t *testing.T) {
	t.Parallel()
	for _, page := range manual.Pages(t, root) {
		for _, block := range page.Blocks {
			if block.Language != "sh" {
				assert.NotRegexp(t, `(?m)^(\$ )?(spile|curl) `, block.Code, "%s: only blocks of the language sh are run", page.Path)
			}
		}
	}
}

func TestQuotedCodeIsCurrent(t *testing.T) {
	t.Parallel()
	quotes := 0
	for _, page := range manual.Pages(t, root) {
		for _, block := range page.Blocks {
			if block.From != "" {
				code, err := os.ReadFile(filepath.Join(root, block.From))
				require.NoError(t, err)
				assert.Contains(t, string(code), block.Code, page.Path)
				quotes++
			}
		}
	}
	require.NotZero(t, quotes)
}
