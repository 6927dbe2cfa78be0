package compose_test

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/compose"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
)

func TestAMapsLayersCanBeBuiltOnBeyondItsLevels(t *testing.T) {
	cave, village := ldtk.Source(os.DirFS("../ldtk/testdata"), "cave.ldtk"), tiled.Source(os.DirFS("../tiled/testdata"), "village.tmx")
	placed := compose.Over(nil, compose.Place{Name: "village", Source: village, At: wt.At(3, 5)})
	for source, layer := range map[world.Source]string{cave: "Walls", village: "Ground", placed: "Ground"} {
		w, outside, wall := wt.Open(t, wt.Config(source)), wt.At(-5000, 7000), tile.Fill{Value: 7}
		_, err := w.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: layer, Pos: outside, Fill: wall}}})
		require.NoError(t, err)
		w = w.Restart()
		w.Watch(outside)
		w.Watch(w.Info().Start)
		fill, _ := w.TileAt(layer, outside)
		assert.Equal(t, wall, fill, layer)

		within, errWithin := w.Cells(layer, w.Info().Start)
		beyond, errBeyond := w.Cells(layer, outside)
		require.NoError(t, errors.Join(errWithin, errBeyond))
		assert.Equal(t, within.Layer(), beyond.Layer())
	}
}
