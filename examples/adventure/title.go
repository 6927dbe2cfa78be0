package main

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/text/v2"

	"github.com/hinterland/hinterland/store/bolt"
)

const (
	// saveFolder is the game's own, within the system's usual place for saves.
	saveFolder = "hinterland-adventure"
	slotCount  = 3
)

// title is the screen on which a save slot is chosen.
type title struct {
	saved    []bolt.Slot
	chosen   int
	deleting bool
	err      error
	net      network
}

func slotName(i int) string { return fmt.Sprint("slot", i+1) }

func (t *title) refresh() { t.saved, t.err = bolt.Slots(saveFolder) }

// update returns the slot that the player has opened, if they have.
func (t *title) update() (p *play) {
	for _, k := range inpututil.AppendJustPressedKeys(nil) {
		confirming := t.deleting
		t.deleting = false
		switch {
		case k == ebiten.KeyY && confirming:
			if t.err = bolt.DeleteProfile(saveFolder, slotName(t.chosen)); t.err == nil {
				t.refresh()
			}
		case k == ebiten.KeyDelete || k == ebiten.KeyBackspace:
			_, t.deleting = t.slot(t.chosen)
		case k == ebiten.KeyUp:
			t.chosen = (t.chosen + slotCount - 1) % slotCount
		case k == ebiten.KeyDown:
			t.chosen = (t.chosen + 1) % slotCount
		case k == ebiten.KeyEnter:
			p, t.err = openSlot(slotName(t.chosen), t.net)
			return p
		}
	}
	return nil
}

func (t *title) slot(i int) (bolt.Slot, bool) {
	if n := slices.IndexFunc(t.saved, func(s bolt.Slot) bool { return s.Name == slotName(i) }); n >= 0 {
		return t.saved[n], true
	}
	return bolt.Slot{}, false
}

func (t *title) draw(p pen) {
	p.screen.Fill(color.RGBA{0x1c, 0x33, 0x54, 0xff})
	p.write("Gull Light", screenWidth/2, 80, 64, text.AlignCenter, gold)
	for i := range slotCount {
		label, ink, y := "New game", paper, 210+float64(i)*56
		if slot, ok := t.slot(i); ok {
			label = "Saved on " + slot.Modified.Format("2 January at 15:04")
		}
		if i == t.chosen {
			p.box(screenWidth/2-230, y-10, 460, 46)
			ink = gold
			if t.deleting {
				label = "Delete this game? Y for yes"
			}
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
