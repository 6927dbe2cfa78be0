package ebitenview

import (
	"fmt"
	"image/color"
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/label"
	"github.com/hinterland/hinterland/world/internal/layerlook"
)

// extra is what an item's properties add to its look: its layer's tint and
// parallax, and the text of a Tiled text object.
type extra struct {
	layerlook.Look
	text    *label.Label // or nil
	textSet string       // the name under which text is a tileset
}

// itemExtras saves decoding an item's properties on every frame.
type itemExtras struct {
	bySlot []extraSlot
	texts  map[string]*label.Label
}

type extraSlot struct {
	of    world.Handle
	extra *extra
}

// of returns nil for an item that has none, as most do.
func (x *itemExtras) of(item world.Item) *extra {
	handle := item.Handle()
	if missing := int(handle.Slot) + 1 - len(x.bySlot); missing > 0 {
		x.bySlot = append(x.bySlot, make([]extraSlot, missing)...)
	}
	slot := &x.bySlot[handle.Slot]
	if slot.of != handle {
		*slot = extraSlot{handle, x.read(item)}
	}
	return slot.extra
}

func (x *itemExtras) read(item world.Item) *extra {
	props := item.Props()
	e := extra{Look: layerlook.Of(props)}
	object, _ := props["Tiled"].(world.Props)
	if text, _ := object["Text"].(string); text != "" && !item.Look().Bounds.Empty() {
		style, _ := object["TextStyle"].(world.Props)
		size := item.Look().Bounds.Size()
		e.textSet = fmt.Sprintf("#text/%q %v %v", text, style, size)
		if x.texts[e.textSet] == nil {
			x.texts[e.textSet] = label.New(text, style, size)
		}
		e.text = x.texts[e.textSet]
	}
	if e == (extra{}) {
		return nil
	}
	return new(e)
}

func (e *extra) apply(s *Sprite, zoom float64) {
	if e.text != nil && s.Look.Tile.IsZero() {
		s.Look.Tile = world.Tile{Set: e.textSet, Index: int32(min(math.Ceil(zoom), label.MaxScale))}
		s.Tint.ScaleWithColor(e.text.Color) // the editor does not tint text
	} else if e.Tint != (color.NRGBA{}) {
		s.Tint.ScaleWithColor(e.Tint)
	}
}
