package main

import (
	"errors"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/launch"
)

// network is what the flags say of co-op. With no address it is solo play.
type network struct{ listen, join, code, hero string }

func (n *network) check() error {
	switch {
	case n.listen != "" && n.join != "":
		return errors.New("give -host or -join, not both")
	case n.join != "" && n.code == "":
		return errors.New("-join needs the host's -code")
	case n.code == "":
		n.code = session.NewCode()
	}
	return nil
}

// options are those of the player who owns a slot. Guests keep no copy of it, and wait for a host that is lost.
func (n network) options(slot string) launch.Options {
	return launch.Options{
		Saves: saves, Slot: slot, Player: owner, Avatar: world.Spec{Kind: "Hero"},
		Host: n.listen, Join: n.join, Code: n.code,
		Coop: coop.Options{Session: session.Config{Name: "host", OnHostLoss: session.Wait}, Successors: -1},
	}
}

// visit plays in the host's save, where this player's hero is kept under the ID of their key.
func (n network) visit() (*play, error) {
	key, err := loadKey("hero-" + n.hero)
	if err != nil {
		return nil, err
	}
	o := n.options("")
	o.Player, o.Coop.Session.Key, o.Coop.Session.Name = key.ID().String(), key, n.hero
	return start(o)
}

// loadKey returns a key that is kept among the saves.
func loadKey(name string) (session.Key, error) {
	path, err := saves.Path(name)
	if err != nil {
		return session.Key{}, err
	}
	return session.LoadKey(path + ".key")
}
