package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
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
	cfg := session.Config{Transport: t, Code: n.code, Key: key, Name: n.hero, Session: saves.Game, OnHostLoss: session.Wait}
	if isRendezvous(n.listen + n.join) {
		cfg.Timeout = webrtc.SessionTimeout
	}
	return coop.Options{Session: cfg, Successors: -1}
}

// isRendezvous tells a URL from an address on the local network.
func isRendezvous(addr string) bool { return strings.Contains(addr, "://") }

// meet enters the room of this game's code at a rendezvous.
func (n network) meet(url string, key session.Key) (*webrtc.Endpoint, error) {
	identity, err := key.MarshalText()
	if err != nil {
		return nil, err
	}
	return webrtc.Listen(context.Background(), webrtc.Config{Rendezvous: url, Room: session.Room(n.code, saves.Game), Identity: identity})
}

// host makes a solo game's Config that of a host.
func (n network) host(cfg *world.Config) (socket io.Closer, err error) {
	n.hero = "host"
	key, err := loadKey(n.hero)
	if err != nil {
		return nil, err
	}
	var endpoint transport.Transport
	if isRendezvous(n.listen) {
		endpoint, err = n.meet(n.listen, key)
	} else {
		endpoint, err = listenUDP(n.listen)
	}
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

// reach returns a transport, and the address at which that finds the host.
func (n network) reach(key session.Key) (transport.Transport, string, error) {
	if !isRendezvous(n.join) {
		endpoint, err := listenUDP("")
		return endpoint, n.join, err
	}
	endpoint, err := n.meet(n.join, key)
	if err != nil {
		return nil, "", err
	}
	host, err := endpoint.FirstPeer()
	if err != nil {
		return nil, "", errors.Join(err, endpoint.Close())
	}
	return endpoint, host, nil
}

// visit plays in the host's save, where this player's hero is kept under the ID of their key.
func (n network) visit() (*play, error) {
	key, err := loadKey("hero-" + n.hero)
	if err != nil {
		return nil, err
	}
	endpoint, host, err := n.reach(key)
	if err != nil {
		return nil, err
	}
	peer, err := coop.Join(host, n.options(endpoint, key))
	if err != nil {
		return nil, errors.Join(err, endpoint.Close())
	}
	cfg := config(nil)
	cfg.Coop = peer.Coop()
	return start(cfg, peer.ID().String(), endpoint)
}

// loadKey returns a key that is kept among the saves.
func loadKey(name string) (session.Key, error) {
	path, err := saves.Path(name)
	if err != nil {
		return session.Key{}, err
	}
	return session.LoadKey(path + ".key")
}
