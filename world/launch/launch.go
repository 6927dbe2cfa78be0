// Package launch starts a game, alone or with friends, on a desktop or in a browser.
//
// [Open] puts together a save slot, a transport, a peer, a world and a player, and [Run]
// adds the window. Both use only the public API, so a game that outgrows them can do the
// same by hand. See docs/launch.md.
package launch

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io"
	"slices"

	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// Options say which save to play, as whom, and with whom. Only Saves and Avatar are needed.
type Options struct {
	// Saves is the game's folder. Its Game also names the session.
	Saves slots.Folder
	// Slot is the save to play, "default" if empty. A guest plays in its host's, and uses
	// a Slot only if one is named, for a copy with which it can take over as the host.
	Slot string
	// Player is the name that the avatar is saved under, and that others see. The same name gets
	// the same avatar, whoever hosts the save. The default is "player", but a guest must give one.
	Player string
	// Avatar is what a new player begins as. With a zero Pos, that is at the world's Start.
	Avatar world.Spec

	// Host lets others join, and Join joins them. Each is a UDP address such as ":7420",
	// or the URL of a rendezvous. With neither, the player is alone.
	Host, Join string
	// Code is the secret that all the players give. A host that gives none gets a new one.
	Code string
	// Coop has any other settings of co-op. Open fills in what its Session lacks of
	// Transport, Code, Key, Name, Session and Timeout.
	Coop coop.Options
}

// AddFlags lets the command line, or the address of a page, change the Options. The flags
// are -saves, -slot, -player, -host, -join and -code.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.Saves.Dir, "saves", o.Saves.Dir, "keep saves in this `folder`, and not in the usual place")
	flags.StringVar(&o.Slot, "slot", o.Slot, "the `name` of the save to play")
	flags.StringVar(&o.Player, "player", o.Player, "the `name` to play as")
	flags.StringVar(&o.Host, "host", o.Host, "let friends join at a UDP `address`, such as :7420, or at a rendezvous's URL")
	flags.StringVar(&o.Join, "join", o.Join, "join the game at `address`, or at a rendezvous's URL")
	flags.StringVar(&o.Code, "code", o.Code, "the `secret` that all players give; a host is given one by default")
}

func (o Options) shared() bool { return o.Host != "" || o.Join != "" }

func (o Options) check() error {
	switch {
	case o.Host != "" && o.Join != "":
		return errors.New("a game can host or join, but not both")
	case o.Join != "" && cmp.Or(o.Coop.Session.Code, o.Code) == "":
		return errors.New("joining needs the host's code")
	case o.Join != "" && o.Player == "":
		return errors.New("joining needs a player's name")
	}
	return nil
}

// Game is an open world with its player, and all that was opened for it.
type Game struct {
	World *world.World
	// Me is the player's viewer, which has their avatar.
	Me *world.Viewer
	// Peer is nil in solo play.
	Peer *coop.Peer
	// Code is what friends need in order to join, and is empty in solo play.
	Code string

	held []io.Closer // in the order of opening
}

// Open starts or resumes a game, and blocks until the land around the player has loaded.
// If cfg has a Store, that is used in place of a slot, and is the caller's to close.
func Open(ctx context.Context, cfg world.Config, o Options) (*Game, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	o.Player = cmp.Or(o.Player, "player")
	if o.Join == "" {
		o.Slot = cmp.Or(o.Slot, "default")
	}
	g := &Game{}
	if err := g.open(ctx, cfg, o); err != nil {
		return nil, errors.Join(err, g.Abandon())
	}
	return g, nil
}

func (g *Game) open(ctx context.Context, cfg world.Config, o Options) (err error) {
	if cfg.Store == nil && o.Slot != "" {
		if cfg.Store, err = o.Saves.Open(ctx, o.Slot); err != nil {
			return err
		}
		g.held = append(g.held, cfg.Store)
	}
	if o.shared() {
		if err := g.meet(ctx, o, cfg.Store != nil); err != nil {
			return err
		}
		cfg.Coop = g.Peer.Coop()
	}
	if g.World, err = world.Open(cfg); err != nil {
		return err
	}
	o.Avatar.Pos = cmp.Or(o.Avatar.Pos, g.World.Info().Start)
	if g.Me, err = g.World.AddPlayer(ctx, o.Player, o.Avatar); err != nil {
		return err
	}
	return g.World.Settle(ctx)
}

// Close saves the world, and then closes it with its transport and its slot. If it
// cannot save, all stay open, so that the game can try again or call Abandon.
func (g *Game) Close() error {
	if err := g.World.Close(); err != nil {
		return err
	}
	return g.release()
}

// Abandon closes everything without saving. After a Close that succeeded it does nothing.
func (g *Game) Abandon() error {
	if g.World != nil {
		g.World.Abandon()
	}
	return g.release()
}

func (g *Game) release() (err error) {
	for _, c := range slices.Backward(g.held) {
		err = errors.Join(err, c.Close())
	}
	g.held = nil
	return err
}
