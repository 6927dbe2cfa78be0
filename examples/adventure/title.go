package main

import (
	"cmp"
	"context"
	"fmt"
	"image/color"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"

	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world/page"
)

const slotCount = 3

var (
	// saves are in the system's usual place for them, or in the browser.
	saves = slots.Folder{Game: "hinterland-adventure"}
	sea   = color.RGBA{0x1c, 0x33, 0x54, 0xff}
)

// title is the screen on which a save slot is chosen.
type title struct {
	saved    []slots.Slot
	listed   bool // saved is up to date
	chosen   int
	deleting bool
	err      error
	net      network
}

func slotName(i int) string { return fmt.Sprint("slot", i+1) }

// update returns the task that opens or deletes a slot, once the player has asked for that.
func (t *title) update(keys []ebiten.Key) *page.Task[*play] {
	if !t.listed {
		var err error
		t.saved, err = saves.List(context.Background())
		t.listed, t.err = true, cmp.Or(t.err, err)
	}
	slot, net := slotName(t.chosen), t.net
	for _, k := range keys {
		confirming := t.deleting
		t.deleting = false
		switch {
		case k == ebiten.KeyY && confirming:
			t.listed = false
			return page.Go(func() (*play, error) { return nil, saves.Delete(context.Background(), slot) })
		case k == ebiten.KeyDelete || k == ebiten.KeyBackspace:
			_, t.deleting = t.slot(t.chosen)
		case k == ebiten.KeyUp:
			t.chosen = (t.chosen + slotCount - 1) % slotCount
		case k == ebiten.KeyDown:
			t.chosen = (t.chosen + 1) % slotCount
		case k >= ebiten.Key1 && k < ebiten.Key1+slotCount:
			t.chosen = int(k - ebiten.Key1)
		case k == ebiten.KeyEnter:
			t.listed = false
			return page.Go(func() (*play, error) { return start(net.options(slot)) })
		}
		slot = slotName(t.chosen)
	}
	return nil
}

func (t *title) slot(i int) (slots.Slot, bool) {
	if n := slices.IndexFunc(t.saved, func(s slots.Slot) bool { return s.Name == slotName(i) }); n >= 0 {
		return t.saved[n], true
	}
	return slots.Slot{}, false
}

func (t *title) draw(p pen) {
	p.screen.Fill(sea)
	p.write("Gull Light", screenWidth/2, 80, 64, text.AlignCenter, gold)
	for i := range slotCount {
		label, ink, y := "New game", paper, 210+float64(i)*56
		if slot, ok := t.slot(i); ok {
			label = "Saved on " + slot.Modified.Format("2 January at 15:04")
		}
		switch {
		case i != t.chosen:
			p.tappable(ebiten.Key1+ebiten.Key(i), screenWidth/2-230, y-10, 460, 46)
		case t.deleting:
			label, ink = "Delete this game? Y for yes", gold
			p.box(screenWidth/2-230, y-10, 460, 46)
			p.touchButtons(screenWidth/2-330, y-17, []touchButton{{ebiten.KeyY, "Yes"}})
			p.touchButtons(screenWidth/2+246, y-17, []touchButton{{ebiten.KeyN, "No"}})
		default:
			ink = gold
			p.button(ebiten.KeyEnter, screenWidth/2-230, y-10, 460, 46)
			p.touchButtons(screenWidth/2+246, y-17, []touchButton{{ebiten.KeyDelete, "Erase"}})
		}
		p.write(fmt.Sprintf("%d.  %s", i+1, label), screenWidth/2-210, y, 22, text.AlignStart, ink)
	}
	p.write("Up and Down choose     Enter plays     Delete erases     Esc quits", screenWidth/2, 400, 16, text.AlignCenter, paper)
	if t.net.listen != "" {
		p.write("Friends can join at "+t.net.listen+" with the code "+t.net.code, screenWidth/2, 432, 16, text.AlignCenter, gold)
	}
	if t.err != nil {
		p.notice(t.err.Error())
	}
}
