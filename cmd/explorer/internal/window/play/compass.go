package play

import (
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
)

const (
	// compassRange is how far the compass looks, and compassEvery the ticks between its searches.
	compassRange = 12_000
	compassEvery = 120
)

// compass points to the nearest item of a kind, whether or not that is loaded.
type compass struct {
	kind    string // empty while it is off
	search  *world.Search
	askedAt int64
	target  []world.Found // one, or none
}

// NextQuest turns the compass to the next kind that can be found, or off after the last.
func (p *Player) NextQuest() {
	if p.Demo == nil {
		p.notices.Say("Only the demo world has things to seek")
		return
	}
	kinds := []string{""}
	for _, k := range assets.Kinds() {
		if k.Findable {
			kinds = append(kinds, k.Name)
		}
	}
	p.compass = compass{kind: kinds[(slices.Index(kinds, p.compass.kind)+1)%len(kinds)]}
	if p.compass.kind != "" {
		p.notices.Say("Seek the nearest " + p.compass.kind)
	}
}

// Quest returns where the compass points.
func (p *Player) Quest() (target world.Found, ok bool) {
	if len(p.compass.target) == 0 {
		return target, false
	}
	target = p.compass.target[0]
	if item, live := p.World.Item(target.ID); live {
		target.Pos = item.Pos()
	}
	return target, true
}

func (p *Player) followCompass() {
	c := &p.compass
	if c.search != nil && c.search.Done() {
		var err error
		c.target, err = c.search.Result()
		c.search = nil
		if p.failed(err) {
			*c = compass{}
		}
	}
	if now := p.World.Tick(); c.kind != "" && c.search == nil && (c.askedAt == 0 || now-c.askedAt >= compassEvery) {
		c.search, c.askedAt = p.World.FindNearest(c.kind, p.Pos(), compassRange, 1), now
	}
}
