package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
)

const (
	module = "github.com/hinterland/hinterland/"
	ebiten = "github.com/hajimehoshi/ebiten/v2"
	root   = "../../.."
	bbolt  = "go.etcd.io/bbolt"

	pion, websocket = "github.com/pion", "github.com/coder/websocket"
)

// under reports whether pkg is one of the roots, or lies beneath one.
func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

// imports returns what each package's own code imports, on any platform.
func imports(t *testing.T) map[string][]string {
	graph := make(map[string][]string)
	require.NoError(t, filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || d.IsDir() {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		rel, err := filepath.Rel(root, name)
		pkg := path.Dir(filepath.ToSlash(rel))
		for _, spec := range file.Imports {
			target, _ := strconv.Unquote(spec.Path.Value)
			graph[pkg] = append(graph[pkg], strings.TrimPrefix(target, module))
		}
		return err
	}))
	return graph
}

func reach(graph map[string][]string, pkg string, seen map[string]bool) map[string]bool {
	for _, next := range graph[pkg] {
		if !seen[next] {
			seen[next] = true
			reach(graph, next, seen)
		}
	}
	return seen
}

// programs are the packages that play through the public API, as a game would.
var programs = []string{
	"cmd", "examples", "assets", "internal/bench", "internal/testkit", "internal/cluster", "internal/art", "world/playtest", "world/launch",
}

// forbidden says why pkg may not depend on target, even by way of others.
func forbidden(pkg, target string) string {
	theWorld := under(target, "world", "worlditem", "wigroup", "unloader", "store", "ownership")
	switch {
	case under(target, ebiten) && !under(pkg, "world/ebitenview", "world/launch", "cmd/explorer", "examples"):
		return "only ebitenview, launch, the explorer and the examples use Ebitengine"
	case under(pkg, programs...):
		return ""
	case under(target, bbolt) && !under(pkg, "store/bolt", "store/slots"):
		return "only store/bolt uses bbolt, which does not compile for js/wasm"
	case under(target, "github.com/jackc") && !under(pkg, "store/postgres"):
		return "only store/postgres uses pgx"
	case under(target, "github.com/prometheus") && !under(pkg, "world/coop/dedicated/metrics"):
		return "only the metrics of a dedicated host use Prometheus"
	case under(target, pion, websocket) && !under(pkg, "netcode/transport/webrtc", "netcode/rendezvous", "netcode/internal/signal"):
		return "a game that does not play across the internet does not pay for it"
	case under(pkg, "netcode") && theWorld:
		return "netcode stands alone"
	case under(target, "netcode", "ownership") && !under(pkg, "netcode", "ownership", "world/coop"):
		return "world, ownership and netcode meet only in world/coop"
	case under(pkg, "ownership") && under(target, "netcode"):
		return "ownership does no I/O"
	case target == "world" && (!under(pkg, "world") || pkg == "world/tile" || under(pkg, "world/coop/internal") ||
		under(pkg, "world/internal") && !under(pkg, "world/internal/mapfile", "world/internal/geom")):
		return "world is a facade: its machinery does not import it"
	case pkg == "worlditem" && theWorld, under(pkg, "store") && theWorld && !under(target, "store"),
		pkg == "wigroup" && theWorld && target != "worlditem", pkg == "unloader" && theWorld && !under(target, "worlditem", "wigroup"):
		return "the lower layers know nothing of those above"
	}
	return ""
}

func TestPackagesKeepToTheirLayers(t *testing.T) {
	graph := imports(t)
	require.Contains(t, graph["world"], "wigroup", "the test sees the code")
	for pkg, direct := range graph {
		for target := range reach(graph, pkg, make(map[string]bool)) {
			assert.Empty(t, forbidden(pkg, target), "%s depends on %s", pkg, target)
		}
		if slices.Contains(direct, bbolt) {
			assert.True(t, under(pkg, "store/bolt", "internal/bench"), "%s imports bbolt; only the store and its baseline may", pkg)
		}
	}
}

// parts lists the world's parts from the bottom up, each with the others that it may import.
var parts = []struct{ name, uses string }{
	{"catalog", ""},
	{"event", "catalog"},
	{"live", "catalog event"},
	{"ground", "event live"},
	{"tileedit", "event live ground"},
	{"behaviour", "catalog event live"},
	{"switches", "event live ground behaviour"},
	{"authority", ""},
	{"save", "event live authority"},
	{"load", "catalog event live ground behaviour authority"},
	{"mirror", "catalog event live ground behaviour"},
	{"find", ""},
	{"road", "catalog event live behaviour"},
	{"wake", "event live behaviour"},
	{"skip", "live"},
}

func TestEachPartImportsOnlyWhatItMay(t *testing.T) {
	graph := imports(t)
	var below []string
	for _, part := range parts {
		assert.Subset(t, below, strings.Fields(part.uses), "%s may use only the parts below it", part.name)
		below = append(below, part.name)
	}
	for _, part := range parts {
		pkg := "world/internal/" + part.name
		require.NotEmpty(t, graph[pkg], "%s exists", pkg)
		for _, target := range graph[pkg] {
			if name := strings.TrimPrefix(target, "world/internal/"); slices.Contains(below, name) {
				assert.Contains(t, strings.Fields(part.uses), name, "%s imports %s", pkg, target)
			}
		}
		tests, _ := filepath.Glob(filepath.Join(root, pkg, "*_test.go"))
		assert.NotEmpty(t, tests, "%s has tests of its own", pkg)
	}
}

func TestCoopRolesDoNotImportEachOther(t *testing.T) {
	graph := imports(t)
	roles := []string{"world/coop/internal/host", "world/coop/internal/member", "world/coop/internal/owner", "world/coop/internal/visitor"}
	for _, role := range roles {
		require.NotEmpty(t, graph[role], "%s exists", role)
		for target := range reach(graph, role, make(map[string]bool)) {
			assert.NotContains(t, roles, target, "%s depends on it", role)
		}
	}
}

func TestTheCoreStaysSmall(t *testing.T) {
	assert.LessOrEqual(t, reflect.TypeFor[world.World]().NumField(), 20, "fields of World")
	folders, err := os.ReadDir(filepath.Join(root, "internal"))
	require.NoError(t, err)
	assert.LessOrEqual(t, len(folders), 10, "folders in internal/")
}
