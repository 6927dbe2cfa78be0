package window

import (
	"fmt"
	"strconv"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	slotSide, slotPitch = 44, 50
	// bagSlots are shown at once; a fuller bag has pages.
	bagSlots = 9
)

// ware is what a slot shows.
type ware struct {
	kind    string
	picture worlditem.Tile
	count   int
}

func wareOf(stack scripts.Stack) ware {
	w := ware{kind: stack.Kind(), count: len(stack.Items)}
	if w.count > 0 && stack.Items[0].Look != nil {
		w.picture = stack.Items[0].Look.Tile
	} else if good, ok := assets.GoodOf(w.kind); ok {
		w.picture = good.Picture()
	}
	return w
}

// nameOf returns an item's name without the number that keeps it unique.
func nameOf(item world.Item) string { return worlditem.ParseName(item.Name()).Base }

// firstSlot returns the first stack on the page of the bag that is shown.
func (s *pane) firstSlot() int { return s.slot / bagSlots * bagSlots }

// drawBag draws the bag along the bottom, and returns its top.
func (s *pane) drawBag() float64 {
	c, bag := s.canvas, s.player.Bag()
	s.slot = max(min(s.slot, len(bag)-1), 0)
	first := s.firstSlot()
	page, paged := bag[first:min(first+bagSlots, len(bag))], len(bag) > bagSlots
	slots := max(len(page), 3)
	if paged {
		slots = bagSlots + 1
	}
	width := float64(slots*slotPitch + 10)
	left := c.Bounds().Center().X - width/2
	if len(s.game.panes) == 1 {
		left = max(left, hintsWidth)
	}
	box := worlditem.XYWH(left, c.Bounds().Max.Y-edge-slotSide-16, width, slotSide+16)
	c.Panel(box)
	for i := range slots {
		cell := worlditem.XYWH(box.Min.X+8+float64(i*slotPitch), box.Min.Y+8, slotSide, slotSide)
		switch {
		case i == bagSlots:
			c.Button(cell, "►", func() { s.slot = nextPage(first, len(bag)) })
		case i >= len(page):
			c.Chip(cell, ui.Night)
		default:
			w := wareOf(page[i])
			s.drawSlot(cell, w, first+i == s.slot, s.giveUpHint(w.kind), func(all bool) {
				if s.slot == first+i || s.player.AtPartner() {
					s.player.GiveUp(w.kind, all)
				}
				s.slot = first + i
			})
			c.Text(strconv.Itoa(i+1), cell.Min.X+3, cell.Min.Y+7, ui.Style{Size: 10, Color: ui.Muted})
		}
	}
	return box.Min.Y
}

func nextPage(first, stacks int) int {
	if first+bagSlots < stacks {
		return first + bagSlots
	}
	return 0
}

func (s *pane) giveUpHint(kind string) string {
	switch good, _ := assets.GoodOf(kind); {
	case !s.player.AtPartner():
		return kind
	case !s.player.Trading():
		return "Store " + kind
	case good.Price > 0:
		return fmt.Sprintf("Sell %s for %d", kind, good.Offer())
	}
	return kind
}

func (s *pane) drawSlot(cell ui.Rect, w ware, chosen bool, hint string, clicked func(all bool)) {
	c := s.canvas
	if c.Cell(cell, chosen, clicked) {
		c.Tip(hint)
	}
	switch {
	case w.picture.IsZero():
		c.Text(c.Fit(w.kind, ui.Small, slotSide-4), cell.Center().X, cell.Center().Y, ui.Small.In(ui.Cream).Anchored(.5))
	case w.picture.Set == art.SetName:
		s.game.sprites.drawIcon(c, w.picture, cell.Grow(-3))
	default:
		px := c.Pixels(cell.Grow(-6))
		s.scene.view.DrawTile(c.Image, w.picture, worlditem.XYWH(float64(px.Min.X), float64(px.Min.Y), float64(px.Dx()), float64(px.Dy())))
	}
	if w.count > 1 {
		c.Text(strconv.Itoa(w.count), cell.Max.X-3, cell.Max.Y-8, ui.Label.Anchored(1))
	}
}

// offers returns what the open chest holds, or the merchant sells.
func (s *pane) offers() (wares []ware) {
	if s.player.Trading() {
		for _, good := range assets.Wares() {
			wares = append(wares, ware{kind: good.Kind, picture: good.Picture()})
		}
		trader, _ := world.Get[assets.Trader](s.player.Partner())
		for _, good := range assets.Imports() {
			if count := trader.Stock[good.Kind]; count > 0 {
				wares = append(wares, ware{good.Kind, good.Picture(), count})
			}
		}
	}
	for _, stack := range play.Stacks(s.player.Partner()) {
		wares = append(wares, wareOf(stack))
	}
	return wares
}

// drawPartner draws the open chest or the merchant's wares above a height, and returns its top.
func (s *pane) drawPartner(bottom float64) float64 {
	c, p := s.canvas, s.player
	if !p.AtPartner() {
		if p.Trading() {
			return c.Tag("Esc", nameOf(p.Partner())+" is waiting, and keeps the market loaded", c.Bounds().Center().X, bottom-22, ui.Body.Anchored(.5)).Min.Y
		}
		return bottom
	}
	wares := s.offers()
	hint, height := "Click to take or store one, with Shift for all. E takes everything.", 130.0
	if p.Trading() {
		hint, height = "Click a ware to buy it, or something in your bag to sell it.", 148
	}
	width := float64(max(len(wares), bagSlots)*slotPitch - 6 + 2*ui.Pad)
	box := worlditem.XYWH(c.Bounds().Center().X-width/2, bottom-10-height, width, height)
	room := c.Dialog(box, nameOf(p.Partner()), p.Leave)
	c.Text(hint, room.Min.X, room.Max.Y-6, ui.Small)
	for i := range max(len(wares), bagSlots) {
		cell := worlditem.XYWH(room.Min.X+float64(i*slotPitch), room.Min.Y, slotSide, slotSide)
		if i < len(wares) {
			s.drawOffer(cell, wares[i])
		} else {
			c.Chip(cell, ui.Night)
		}
	}
	return box.Min.Y
}

func (s *pane) drawOffer(cell ui.Rect, w ware) {
	c, p, hint := s.canvas, s.player, "Take "+w.kind
	good, _ := assets.GoodOf(w.kind)
	if p.Trading() {
		hint = fmt.Sprintf("Buy %s for %d", w.kind, good.Price)
		style := ui.Strong.In(ui.Gold)
		if p.Count(assets.Coin) < good.Price {
			style = ui.Strong.In(ui.Muted)
		}
		at := ui.Vec{X: cell.Min.X + 12, Y: cell.Max.Y + 12}
		s.game.sprites.drawIcon(c, art.Coin.Tile(0), ui.Square(at, 6))
		c.Text(strconv.Itoa(good.Price), at.X+8, at.Y, style)
	}
	s.drawSlot(cell, w, false, hint, func(all bool) { p.Acquire(w.kind, all) })
}
