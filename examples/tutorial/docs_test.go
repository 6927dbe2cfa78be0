package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var repository = os.DirFS("../..")

var (
	blocks      = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	indentation = regexp.MustCompile(`(?m)^\t+`)
	codeSpans   = regexp.MustCompile("`[^`]*`")
	links       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headings    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// punctuation is what GitHub leaves out of a heading's anchor.
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// readFile returns a file of the repository without its indentation. Every line follows a line break.
func readFile(t *testing.T, name string) string {
	text, err := fs.ReadFile(repository, name)
	require.NoError(t, err)
	return "\n" + indentation.ReplaceAllString(strings.ReplaceAll(string(text), "\r\n", "\n"), "")
}

func pages(t *testing.T) []string {
	manual, err := fs.Glob(repository, "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, manual)
	return append(manual, "README.md", "CONTRIBUTING.md")
}

// exampleCode returns the text of the example programs and of all tests.
func exampleCode(t *testing.T) string {
	var code strings.Builder
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case strings.HasSuffix(name, "_test.go"), strings.HasPrefix(name, "examples/") && strings.HasSuffix(name, ".go"):
			code.WriteString(readFile(t, name))
		}
		return nil
	})
	require.NoError(t, err)
	return code.String()
}

func TestEverySnippetInTheDocsIsCompiledCode(t *testing.T) {
	code := exampleCode(t)
	outputs := strings.ReplaceAll(code, "\n// ", "\n")
	for _, page := range pages(t) {
		text := readFile(t, page)
		hasGo := strings.Contains(text, "```go\n")
		for _, block := range blocks.FindAllStringSubmatch(text, -1) {
			language, snippet := block[1], "\n"+block[2]
			switch {
			case (language == "go" || language == "xml") && !strings.Contains(code, snippet):
				t.Errorf("%s has a snippet that is in no example or test:%s", page, snippet)
			case language == "text" && hasGo && !strings.Contains(outputs, snippet):
				t.Errorf("%s shows output that no example prints:%s", page, snippet)
			}
		}
	}
}

// The reader types whole files, so nothing that was added to one may be missing from the page.
func TestTheTutorialShowsItsFilesWhole(t *testing.T) {
	page := readFile(t, "docs/tutorial.md")
	for _, source := range []string{"minimal/main.go", "tutorial/kinds.go", "tutorial/game.go", "tutorial/main.go"} {
		_, code, _ := strings.Cut(readFile(t, "examples/"+source), "\npackage main\n")
		require.True(t, strings.Contains(page, "```go\npackage main\n"+code+"```"), "the page lacks part of %s", source)
	}
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, page string) string { return blocks.ReplaceAllString(readFile(t, page), "") }

// linksOf returns the targets of a page's links into the repository, as paths from its root.
func linksOf(t *testing.T, page string) (targets []string) {
	for _, link := range links.FindAllStringSubmatch(codeSpans.ReplaceAllString(prose(t, page), ""), -1) {
		switch target := link[1]; {
		case strings.Contains(target, "://"):
		case strings.HasPrefix(target, "#"):
			targets = append(targets, page+target)
		default:
			targets = append(targets, path.Join(path.Dir(page), target))
		}
	}
	return targets
}

func hasAnchor(t *testing.T, page, anchor string) bool {
	for _, heading := range headings.FindAllStringSubmatch(prose(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, target := range linksOf(t, page) {
			file, anchor, _ := strings.Cut(target, "#")
			if _, err := fs.Stat(repository, file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, file)
			} else if anchor != "" && !hasAnchor(t, file, anchor) {
				t.Errorf("%s links to %s, and that page has no such heading", page, target)
			}
		}
	}
}

func TestTheManualsFrontPageLeadsToEveryPage(t *testing.T) {
	const front = "docs/README.md"
	linked := map[string]bool{front: true}
	for _, target := range linksOf(t, front) {
		file, _, _ := strings.Cut(target, "#")
		linked[file] = true
	}
	for _, page := range pages(t) {
		if path.Dir(page) == "docs" && !linked[page] {
			t.Errorf("%s does not link to %s", front, page)
		}
	}
}
