package party

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/lag"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

const (
	companionName = "Companion"
	// hostAddr is the player's place on the simulated network.
	hostAddr = "host"
)

// link is the companion's connection.
type link struct {
	net        *simnet.Network // nil unless the session is simulated
	code       string          // of that session
	socket     *lag.Transport
	conditions transport.Conditions
	closing    bool // a save must finish, though the context has ended
}

// Split adds the companion beside the player. A solo world is reopened as the host
// of a network that exists only in this process.
func (p *Party) Split(ctx context.Context) error {
	if !p.Networked() && p.Me.Peer == nil {
		if err := p.hostSimulation(ctx); err != nil {
			return err
		}
	}
	if err := p.invite(ctx); err != nil {
		p.dropCompanion()
		return fmt.Errorf("add a second player: %w", err)
	}
	return nil
}

func (p *Party) hostSimulation(ctx context.Context) error {
	if err := p.Me.World.Close(); err != nil {
		return err
	}
	net := simnet.New(1)
	p.link.net, p.link.code = net, session.NewCode()
	o := coop.Options{Session: session.Config{Transport: net.Listen(hostAddr), Code: p.link.code}, Now: net.Now}
	if err := p.open(ctx, &Network{Connect: coop.Host, Options: o}); err != nil {
		return err
	}
	return p.Me.World.Settle(ctx) // so that the player is the first to load all around
}

func (p *Party) invite(ctx context.Context) (err error) {
	o, addr := coop.Options{Wait: p.waiter(ctx, &p.Me), Patience: 5 * time.Second}, hostAddr
	o.Session = session.Config{Code: p.link.code, Name: companionName}
	var socket transport.Transport
	if n := p.opts.Network; n != nil {
		if socket, addr, err = n.Dial(ctx); err != nil {
			return err
		}
		ours := n.Options.Session
		o.Session.Code, o.Session.Session, o.Session.Timeout = ours.Code, ours.Session, ours.Timeout
	} else {
		socket, o.Now = p.link.net.Listen(companionName), p.link.net.Now
	}
	p.link.socket = lag.Wrap(socket, 1, o.Now)
	o.Session.Transport = p.link.socket
	c, cfg := &p.Companion, p.opts.Config
	if c.Peer, err = coop.Join(addr, o); err != nil {
		return err
	}
	cfg.Store, cfg.Coop = nil, c.Peer.Coop()
	if cfg.Seed != 0 {
		cfg.Seed++
	}
	if c.World, err = world.Open(cfg); err != nil {
		return err
	}
	// The ID is the same for a player every time, so that the avatar lasts.
	if err := c.enter(ctx, p.Me.Viewer.Name()+"-companion"); err != nil {
		return err
	}
	const aside = 24
	p.link.socket.SetConditions(p.link.conditions) // only now, since joining holds up the window
	return c.Viewer.MoveTo(p.Me.Viewer.Pos().Add(aside, 0))
}

// Unsplit saves the companion and sends them away. A world that was solo is so again.
func (p *Party) Unsplit(ctx context.Context) error {
	err := p.dismiss()
	if p.Networked() {
		return err
	}
	return errors.Join(err, p.Reload(ctx, p.opts.Config.Source))
}

func (p *Party) dismiss() error {
	if p.Companion.World == nil {
		return nil
	}
	defer p.dropCompanion()
	p.link.socket.SetConditions(transport.Conditions{})
	if err := p.Companion.World.Close(); err != nil {
		return fmt.Errorf("save the second player: %w", err)
	}
	return nil
}

func (p *Party) dropCompanion() {
	if p.Companion.World != nil {
		p.Companion.World.Abandon()
	}
	if p.link.socket != nil {
		_ = p.link.socket.Close() // nothing is left to send
	}
	p.Companion, p.link.socket = Member{}, nil
}

// Conditions returns those of each direction of the companion's link.
func (p *Party) Conditions() transport.Conditions { return p.link.conditions }

// SetConditions changes them.
func (p *Party) SetConditions(c transport.Conditions) {
	p.link.conditions = c
	if p.link.socket != nil {
		p.link.socket.SetConditions(c)
	}
}

// Advance lets time pass on the simulated network, if there is one. Call it every frame.
func (p *Party) Advance(d time.Duration) {
	if p.link.net != nil {
		p.link.net.Advance(d)
	}
}

// waiter returns the coop.Options.Wait of one member, which keeps the other in the session.
func (p *Party) waiter(ctx context.Context, other *Member) func() error {
	return func() error {
		if !p.opts.Config.Synchronous || p.Networked() {
			time.Sleep(time.Millisecond)
		}
		p.Advance(time.Millisecond)
		if other.World != nil {
			_ = other.World.Stream() // a fatal error comes again from its next Update
		}
		if p.link.closing {
			return nil
		}
		return ctx.Err()
	}
}
