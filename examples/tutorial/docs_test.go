package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	snippets = regexp.MustCompile("(?s)```(?:go|text)\n(.*?)```")
	// margins are indentation, and the comment marks before an example's output.
	margins = regexp.MustCompile(`(?m)^\t*(// )?`)
)

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", path))
	require.NoError(t, err)
	return "\n" + margins.ReplaceAllString(strings.ReplaceAll(string(text), "\r\n", "\n"), "")
}

func TestEverySnippetInTheDocsIsCompiledCode(t *testing.T) {
	for page, sources := range map[string][]string{
		"docs/tutorial.md":   {"examples/minimal/main.go", "examples/tutorial/kinds.go", "examples/tutorial/game.go", "examples/tutorial/main.go"},
		"docs/patching.md":   {"world/example_patch_test.go"},
		"docs/layers.md":     {"world/example_layers_test.go"},
		"docs/far.md":        {"world/example_far_test.go"},
		"docs/scripts.md":    {"world/example_test.go"},
		"README.md":          {"examples/tutorial/example_test.go"},
		"docs/moving.md":     {"world/example_moving_test.go"},
		"docs/finding.md":    {"world/example_find_test.go"},
		"docs/streaming.md":  {"world/example_streaming_test.go"},
		"docs/generators.md": {"examples/generator/example_test.go"},
		"docs/sessions.md":   {"netcode/session/example_test.go"},
		"docs/transport.md":  {"netcode/transport/example_test.go"},
		"docs/tiled.md":      {"world/tiled/example_test.go", "world/compose/example_test.go"},
		"docs/drawing.md":    {"world/ebitenview/example_test.go"},
		"docs/ldtk.md":       {"world/ldtk/example_test.go"},
		"docs/server.md":     {"examples/server/main.go"},
		"docs/tiles.md":      {"world/example_tiles_test.go"},
		"docs/atlas.md":      {"world/ebitenview/example_far_test.go", "world/atlas/example_test.go"},
		"docs/nav.md":        {"world/nav/example_test.go", "world/nav/set_out_test.go"},
		"docs/web.md":        {"world/page/example_test.go"},
		"docs/internet.md":   {"world/coop/example_internet_test.go"},
		"docs/testing.md":    {"world/playtest/playtest_test.go"},
		"docs/coop.md":       {"world/coop/example_test.go", "world/example_players_test.go", "world/coop/players_test.go"},
	} {
		var code string
		for _, source := range sources {
			code += readFile(t, source)
		}
		found := snippets.FindAllStringSubmatch(readFile(t, page), -1)
		require.NotEmpty(t, found)
		for _, snippet := range found {
			if !strings.Contains(code, "\n"+snippet[1]) {
				t.Errorf("%s has a snippet that is not in %v:\n%s", page, sources, snippet[1])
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
