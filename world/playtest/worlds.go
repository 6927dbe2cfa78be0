package playtest

import (
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/world"
)

// start opens the worlds, and runs until the player has all that is in sight.
func (g *Game) start() {
	g.T.Helper()
	if g.cluster == nil {
		w, err := world.Open(g.config)
		g.check(err)
		g.World, g.Host = w, w
		g.Me, err = g.enter(w, "player")
		g.check(err)
		g.host = g.Me
		return
	}
	host, guest := g.cluster.Nodes[0], g.cluster.Nodes[1]
	host.Serve()
	g.Until("the host has opened", func() bool { return g.Host != nil })
	guest.Join(host)
	g.Until("the player has joined", func() bool { return g.World != nil })
	g.Run(catchUp)
}

func (g *Game) enter(w *world.World, player string) (*world.Viewer, error) {
	me, err := w.AddPlayer(g.T.Context(), player, world.Spec{Kind: avatarKind, Pos: w.Info().Start})
	if err != nil {
		return nil, err
	}
	return me, w.Settle(g.T.Context())
}

// play is the life of one peer.
func (g *Game) play(n *cluster.Node) error {
	me, err := g.enter(n.World, n.Name)
	if err != nil {
		return err
	}
	if n == g.cluster.Nodes[0] {
		g.Host, g.host = n.World, me
	} else {
		g.World, g.Me = n.World, me
	}
	for {
		if err := n.Next(); err != nil {
			return err
		}
		if n.World == g.World {
			g.listen()
		}
	}
}

func (g *Game) step() (err error) {
	if g.cluster == nil {
		err = g.World.Update()
		g.listen()
		return err
	}
	g.cluster.Step()
	for _, n := range g.cluster.Nodes {
		if n.Err != nil {
			err = errors.Join(err, fmt.Errorf("the %s's world: %w", n.Name, n.Err))
		}
	}
	return err
}

func (g *Game) listen() {
	g.Events = append(g.Events, g.World.Events()...)
	g.Messages = append(g.Messages, g.World.Messages()...)
}

// stop ends the worlds without saving.
func (g *Game) stop() {
	if g.cluster != nil {
		g.cluster.Stop()
	} else if g.World != nil {
		g.World.Abandon()
	}
	g.World, g.Host, g.Me = nil, nil, nil
}

// close saves the worlds, the guest's first.
func (g *Game) close() error {
	if err := g.World.Close(); err != nil || g.cluster == nil {
		return err
	}
	g.cluster.Nodes[1].Crash() // or it would go on updating its closed world
	return g.Host.Close()
}
