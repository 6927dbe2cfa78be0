package main

import (
	"errors"
	"io"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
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

// options keep no copy of the save on guests, who wait for a host that is lost.
func (n network) options(t transport.Transport, key session.Key) coop.Options {
	return coop.Options{
		Session:    session.Config{Transport: t, Code: n.code, Key: key, Name: n.hero, Session: saveFolder, OnHostLoss: session.Wait},
		Successors: -1,
	}
}

// host makes a solo game's Config that of a host.
func (n network) host(cfg *world.Config) (socket io.Closer, err error) {
	n.hero = "host"
	key, err := loadKey(n.hero)
	if err != nil {
		return nil, err
	}
	endpoint, err := quic.Listen(n.listen)
	if err != nil {
		return nil, err
	}
	peer, err := coop.Host(n.options(endpoint, key))
	if err != nil {
		return nil, errors.Join(err, endpoint.Close())
	}
	cfg.Coop = peer.Coop()
	return endpoint, nil
}

// visit plays in the host's save, where this player's hero is kept under the ID of their key.
func (n network) visit() (*play, error) {
	key, err := loadKey("hero-" + n.hero)
	if err != nil {
		return nil, err
	}
	endpoint := quic.NewClient()
	peer, err := coop.Join(n.join, n.options(endpoint, key))
	if err != nil {
		return nil, errors.Join(err, endpoint.Close())
	}
	cfg := config(nil)
	cfg.Coop = peer.Coop()
	return start(cfg, peer.ID().String(), endpoint)
}

// loadKey returns a key that is kept among the saves.
func loadKey(name string) (session.Key, error) {
	path, err := bolt.ProfilePath(saveFolder, name)
	if err != nil {
		return session.Key{}, err
	}
	return session.LoadKey(path + ".key")
}
