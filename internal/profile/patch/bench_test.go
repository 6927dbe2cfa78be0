package patch

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/worlditem"
)

// BenchmarkMoveAMillionItems also reports the heap that the process has ever had.
func BenchmarkMoveAMillionItems(b *testing.B) {
	const side, perRow = 100, 10_000
	land := func(x float64) *Content {
		c := rooms(map[string]float64{"a": x})
		c.Areas[0].Bounds = worlditem.XYWH(x, 0, 256*side, 256*side)
		return c
	}
	s, err := bolt.Open(filepath.Join(b.TempDir(), "large.profile"))
	require.NoError(b, err)
	defer s.Close()
	profile, minter := journal.NewProfile(s).WithWitness(Witness(land(0))), worlditem.NewMinter(1)
	for row := range side {
		batch := new(journal.Batch)
		for i := range perRow {
			coin := worlditem.StackItem{ID: minter.Next(), Kind: "Coin", Pos: at(float64(i)*256*side/perRow, float64(256*row+i%256))}
			batch.Put(cells.Key(coin.Pos, 0), coin.ID, codec.AppendItem(nil, &coin, 0))
		}
		_, err := profile.Commit(b.Context(), batch, header)
		require.NoError(b, err)
	}
	x := 0.0
	for b.Loop() {
		x += 100
		out, notes, err := Apply(b.Context(), s, header, land(x))
		require.NoError(b, err)
		require.NoError(b, out.Commit(b.Context(), nil))
		require.Equal(b, side*perRow, notes[0].Items)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapSys>>20), "heap-MiB")
}
