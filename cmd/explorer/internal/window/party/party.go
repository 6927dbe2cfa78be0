// Package party opens and closes the worlds that one window plays: the player's
// own, alone or in a session, and that of a simulated second player.
package party

import (
	"context"
	"errors"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// Options say what a Party plays.
type Options struct {
	// Config has no Coop.
	Config   world.Config
	Identity Identity
	// Name is what other players see.
	Name string
	// Network is nil in solo play.
	Network *Network
}

// Network is a way into a real session.
type Network struct {
	// Connect is one of package coop's ways to make a peer, and is given Options.
	Connect func(coop.Options) (*coop.Peer, error)
	Options coop.Options
	// Dial returns a new transport, and the address at which that can reach this peer.
	Dial func(context.Context) (t transport.Transport, addr string, err error)
}

// Member is one player, in a World of their own.
type Member struct {
	World  *world.World
	Viewer *world.Viewer
	// Peer is nil in solo play.
	Peer *coop.Peer
}

// Party is a window's players. Its methods may replace either Member, and block while they do.
type Party struct {
	Me Member
	// Companion is the second player, whose World is nil unless Split has added them.
	Companion Member

	opts Options
	link link
}

// Open starts the player's world.
func Open(ctx context.Context, o Options) (*Party, error) {
	p := &Party{opts: o, link: link{conditions: transport.Conditions{Delay: 50 * time.Millisecond}}}
	if err := p.open(ctx, o.Network); err != nil {
		return nil, err
	}
	return p, nil
}

// Networked reports whether the party is in a real session.
func (p *Party) Networked() bool { return p.opts.Network != nil }

// open makes Me, alone if n is nil.
func (p *Party) open(ctx context.Context, n *Network) (err error) {
	cfg, me := p.opts.Config, Member{}
	if n != nil {
		o := n.Options
		o.Session.Name, o.Wait = p.opts.Name, p.waiter(ctx, &p.Companion)
		if me.Peer, err = n.Connect(o); err != nil {
			return err
		}
		cfg.Coop = me.Peer.Coop()
	}
	if me.World, err = world.Open(cfg); err != nil {
		return err
	}
	if err := me.enter(ctx, p.player(me)); err != nil {
		me.World.Abandon()
		return err
	}
	p.Me = me
	err = p.claim()
	p.opts.Identity.New = false
	return err
}

func (m *Member) enter(ctx context.Context, player string) (err error) {
	m.Viewer, err = m.World.AddPlayer(ctx, player, world.Spec{Kind: assets.Player, Pos: m.World.Info().Start})
	return err
}

func (m Member) hosts() bool { return m.Peer == nil || m.Peer.HostID() == m.Peer.ID() }

func (p *Party) player(me Member) string { return p.opts.Identity.Player(me.World, me.hosts()) }

// claim records in the profile which key the Founder has, if this peer hosts a real session.
func (p *Party) claim() error {
	if !p.Networked() || !p.Me.hosts() {
		return nil
	}
	return p.opts.Identity.Claim(p.Me.World)
}

// Review changes the player's avatar if the session has moved to a profile in which
// they are somebody else, as when two peers pair after playing alone.
func (p *Party) Review(ctx context.Context) error {
	me := &p.Me
	if !p.Networked() || !me.Peer.Connected() || me.World.Stats().Loading > 0 {
		return nil
	}
	if player := p.player(*me); player != me.Viewer.Name() {
		me.Viewer.Remove()
		if err := me.enter(ctx, player); err != nil {
			return err
		}
	}
	return p.claim()
}

// Reload saves a world that is not Networked, and opens its profile alone on another Source.
func (p *Party) Reload(ctx context.Context, source world.Source) error {
	if err := p.Close(); err != nil {
		return err
	}
	p.opts.Config.Source = source
	return p.open(ctx, nil)
}

// Close saves and closes both worlds. If the player's own cannot be saved, it stays open.
func (p *Party) Close() error {
	p.link.closing = true
	defer func() { p.link.closing = false }()
	return errors.Join(p.dismiss(), p.Me.World.Close())
}

// Abandon stops both worlds without saving.
func (p *Party) Abandon() {
	p.dropCompanion()
	p.Me.World.Abandon()
}
