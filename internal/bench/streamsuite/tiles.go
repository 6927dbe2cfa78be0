package streamsuite

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// plainChunk is the baseline's: one number for each of the same cells.
type plainChunk [chunkCells * chunkCells]int32

const chunkCells = 16

// tiles times TileAt at random points of the demo's ground, beside a Go map of chunks that each hold an array.
func (s *suite) tiles(w *world.World, _ float64) error {
	const chunks, side = 12, 256
	area := worlditem.XYWH(-chunks/2*side, -chunks/2*side, chunks*side, chunks*side)
	if _, err := w.PinArea("", area, "its tiles are timed"); err != nil {
		return err
	}
	if err := w.Settle(context.Background()); err != nil {
		return err
	}
	plain := make(map[[2]int32]*plainChunk)
	for c := range w.Chunks("", area) {
		cells := new(plainChunk)
		for box, fill := range w.TilesIn(assets.GroundLayer, "", c.Bounds) {
			cells[int(box.Min.Y-c.Bounds.Min.Y)/16*chunkCells+int(box.Min.X-c.Bounds.Min.X)/16] = fill.Value + fill.Tile.Index
		}
		plain[[2]int32{int32(c.Key.X), int32(c.Key.Y)}] = cells
	}
	dice, points := rand.New(rand.NewPCG(1, 2)), make([]world.Pos, s.Size(20_000))
	for i := range points {
		points[i] = world.Pos{X: area.Min.X + dice.Float64()*chunks*side, Y: area.Min.Y + dice.Float64()*chunks*side}
	}
	var ours, theirs []float64
	for range 100 * s.Rounds() {
		start, sum := time.Now(), int32(0)
		for _, p := range points {
			fill, _ := w.TileAt(assets.GroundLayer, p)
			sum += fill.Value + fill.Tile.Index
		}
		middle := time.Now()
		for _, p := range points {
			col, row := int32(math.Floor(p.X/16)), int32(math.Floor(p.Y/16))
			sum -= plain[[2]int32{col >> 4, row >> 4}][row&15*chunkCells+col&15]
		}
		ours, theirs = append(ours, float64(middle.Sub(start))), append(theirs, float64(time.Since(middle)))
		if sum != 0 {
			return errors.New("TileAt and the baseline disagree")
		}
	}
	s.note("tile_ratio", measure.Median(ours)/measure.Median(theirs), "≤ 2.5")
	s.note("tile_ns", measure.Median(ours)/float64(len(points)), "")
	return nil
}
