package window

import (
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// Status is how the player stands, for a page to show outside the canvas.
type Status struct {
	Tick   int64
	Pos    world.Pos
	Place  string
	Ready  bool           // all that is in sight has loaded
	Prompt string         // what the key E would do
	Bag    map[string]int // by kind
	// Chunks are those that this player has loaded and simulates.
	Chunks int
	// Routes has, for each other member's name, how this peer reaches it.
	Routes map[string]string
	// Successor is whether it has a copy of the host's profile, and so could take over.
	Hosting, Successor bool
}

func (s *pane) status() Status {
	p, peer := s.player, s.member.Peer
	status := Status{Tick: p.World.Tick(), Pos: p.Pos(), Place: s.place, Ready: p.Viewer.Ready(), Bag: map[string]int{}, Routes: map[string]string{}}
	if item, verb := p.Target(); verb != "" {
		status.Prompt = string(verb) + " " + nameOf(item)
	}
	for _, stack := range p.Bag() {
		status.Bag[stack.Kind()] += len(stack.Items)
	}
	status.Hosting = peer != nil && peer.HostID() == peer.ID()
	status.Successor = peer != nil && slices.Contains(peer.Successors(), peer.ID())
	for _, g := range p.World.Groups() {
		if g.Key.Class == wigroup.Chunk && g.State == wigroup.Loaded && !g.Mirror {
			status.Chunks++
		}
	}
	for _, row := range s.roster.Rows {
		if row.ID != peer.ID() {
			status.Routes[row.Name] = row.Route.String()
		}
	}
	return status
}
