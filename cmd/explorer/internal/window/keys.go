package window

import (
	"fmt"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/world/ebitenview"
)

// binding is some keys that do one thing, and their line in the help.
type binding struct {
	section, label, help string
	keys                 []ebiten.Key
	do                   func(*pane, press)
}

// press says which of a binding's keys went down.
type press struct {
	index int
	shift bool
}

// sign is -1 for the first of a pair of keys, and 1 for the second.
func (p press) sign() int { return p.index%2*2 - 1 }

// The sections of the help.
const (
	playing  = "Play"
	watching = "Watch it stream"
	slowing  = "Slow it down"
	together = "Play together"
)

const allOverlays = ebitenview.Groups | ebitenview.Radii | ebitenview.Tree | ebitenview.Cost | ebitenview.Legend

func bindings() []binding {
	keys := func(k ...ebiten.Key) []ebiten.Key { return k }
	show := func(part ebitenview.Parts) func(*pane, press) {
		return func(s *pane, _ press) { s.overlay.Show ^= part }
	}
	digits := keys(ebiten.Key1, ebiten.Key2, ebiten.Key3, ebiten.Key4, ebiten.Key5, ebiten.Key6, ebiten.Key7, ebiten.Key8, ebiten.Key9)
	return []binding{
		{playing, "W A S D", "Walk, as do the arrows; Shift runs", nil, nil},
		{playing, "E", "Pick up, open, enter, trade or sleep", keys(ebiten.KeyE, ebiten.KeyEnter), (*pane).use},
		{playing, "1 – 9", "Choose from the bag", digits, func(s *pane, p press) { s.slot = s.firstSlot() + p.index }},
		{playing, "Q", "Drop, store or sell it; Shift for all", keys(ebiten.KeyQ), (*pane).giveUp},
		{playing, "F2  F3", "Dig, and build; Shift mends", keys(ebiten.KeyF2, ebiten.KeyF3), (*pane).work},
		{playing, "–  +", "Zoom, as does the wheel", keys(ebiten.KeyMinus, ebiten.KeyEqual, ebiten.KeyNumpadSubtract, ebiten.KeyNumpadAdd),
			func(s *pane, p press) { s.zoomControl.turn(p.sign()) }},
		{playing, "M", "Map and fast travel; Shift, the minimap", keys(ebiten.KeyM), (*pane).toggleMap},
		{playing, "F4", "Point to the nearest city, boat…", keys(ebiten.KeyF4), func(s *pane, _ press) { s.player.NextQuest() }},
		{playing, "B", "Browse what is saved", keys(ebiten.KeyB), func(s *pane, _ press) { toggle(s, newBrowser) }},
		{playing, "C", "Solid walls, on a map file", keys(ebiten.KeyC), (*pane).toggleWalls},
		{playing, "F5", "Save now", keys(ebiten.KeyF5), func(s *pane, _ press) { s.player.World.Save() }},
		{playing, "F11", "Full screen", keys(ebiten.KeyF11), func(*pane, press) { ebiten.SetFullscreen(!ebiten.IsFullscreen()) }},
		{playing, "Esc", "Close, cancel or leave", keys(ebiten.KeyEscape), func(s *pane, _ press) { s.back() }},
		{playing, "H", "This help", keys(ebiten.KeyH, ebiten.KeyF1, ebiten.KeySlash), func(s *pane, _ press) { toggle(s, newHelp) }},

		{together, "J", "A second player, in split view", keys(ebiten.KeyJ), func(s *pane, _ press) { s.game.splitAsked = true }},
		{together, "Tab", "Play the other one", keys(ebiten.KeyTab), func(s *pane, _ press) { s.game.focus = (s.game.focus + 1) % len(s.game.panes) }},
		{together, "Y  U", "Their latency and loss; Shift lowers", keys(ebiten.KeyY, ebiten.KeyU), (*pane).changeConditions},
		{together, ";", "Say something; Enter sends it", keys(ebiten.KeySemicolon), func(s *pane, _ press) { s.chat.typing = true }},
		{together, "I", "The session's tree and bandwidth", keys(ebiten.KeyI), func(s *pane, _ press) { s.showSession = !s.showSession }},
		{together, "V", "Colour groups by owner or by state", keys(ebiten.KeyV), (*pane).toggleOwners},

		{watching, "Click", "A thing's state, and why it is loaded", nil, nil},
		{watching, "O", "All overlays", keys(ebiten.KeyO), (*pane).toggleOverlays},
		{watching, "G", "Groups, coloured by load state", keys(ebiten.KeyG), show(ebitenview.Groups)},
		{watching, "R", "Active and visible radii", keys(ebiten.KeyR), show(ebitenview.Radii)},
		{watching, "T", "The group tree and its unloaders", keys(ebiten.KeyT), show(ebitenview.Tree)},
		{watching, "F", "Frame cost against the budget", keys(ebiten.KeyF), show(ebitenview.Cost)},
		{watching, "L", "Legend", keys(ebiten.KeyL), show(ebitenview.Legend)},
		{watching, "N", "Names of things with no picture", keys(ebiten.KeyN), show(ebitenview.Markers)},
		{watching, "F8", "Solids, and the paths of wolves", keys(ebiten.KeyF8), show(ebitenview.Solids)},
		{watching, "K", "Show and hide tile layers", keys(ebiten.KeyK), func(s *pane, _ press) { toggle(s, newLayerList) }},
		{watching, "[  ]", "View distance", keys(ebiten.KeyBracketLeft, ebiten.KeyBracketRight), (*pane).changeViewDistance},

		{slowing, "P", "Pause", keys(ebiten.KeyP, ebiten.KeySpace), func(s *pane, _ press) { s.game.clock.Paused = !s.game.clock.Paused }},
		{slowing, ".", "One tick; hold to repeat", keys(ebiten.KeyPeriod), func(s *pane, _ press) { s.game.clock.Step() }},
		{slowing, "Z", "Slow motion: unload a depth a second", keys(ebiten.KeyZ), func(s *pane, _ press) { s.game.clock.Slow = !s.game.clock.Slow }},
		{slowing, "X", "Slow disk", keys(ebiten.KeyX), (*pane).toggleSlowDisk},
	}
}

// use empties the open chest, or else acts on what is near.
func (s *pane) use(press) {
	switch p := s.player; {
	case !p.AtPartner():
		p.Use()
	case len(s.offers()) > 0 && !p.Trading():
		p.TakeAll()
	default:
		p.Leave()
	}
}

func (s *pane) work(p press) {
	switch {
	case p.shift:
		s.player.Mend()
	case p.index == 0:
		s.player.Dig()
	default:
		s.player.Build()
	}
}

func (s *pane) giveUp(p press) {
	if bag := s.player.Bag(); len(bag) > 0 {
		s.player.GiveUp(bag[min(s.slot, len(bag)-1)].Kind(), p.shift)
	}
}

func (s *pane) toggleWalls(press) { s.player.Walls = !s.player.Walls && s.player.Demo == nil }

func (s *pane) toggleOverlays(press) {
	if s.overlay.Show&allOverlays == 0 {
		s.overlay.Show |= allOverlays
	} else {
		s.overlay.Show &^= allOverlays
	}
}

func (s *pane) changeViewDistance(p press) {
	const least, most = 1, 12
	w := s.player.World
	if err := w.SetViewDistance(min(max(w.ViewDistance()+float64(p.sign()), least), most)); err != nil {
		s.notices.Warn(err.Error())
		return
	}
	s.notices.Say(fmt.Sprintf("View distance %g", w.ViewDistance()))
}

func (s *pane) toggleSlowDisk(press) {
	if g := s.game; g.opts.SlowDisk != nil {
		g.slowDisk = !g.slowDisk
		g.opts.SlowDisk(g.slowDisk)
	}
}
