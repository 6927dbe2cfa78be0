package launch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
	"github.com/hinterland/hinterland/world/coop"
)

// meet makes the game's Peer. A guest needs an address of its own only if it has a store to take over with.
func (g *Game) meet(ctx context.Context, o Options, hasStore bool) (err error) {
	s := &o.Coop.Session
	s.Code = cmp.Or(s.Code, o.Code, session.NewCode())
	s.Name = cmp.Or(s.Name, o.Player)
	s.Session = cmp.Or(s.Session, o.Saves.Game)
	if s.Key == (session.Key{}) {
		if s.Key, err = loadKey(o); err != nil {
			return err
		}
	}
	host := o.Join
	switch {
	case s.Transport != nil:
	case strings.Contains(o.Host+o.Join, "://"):
		host, err = g.enterRoom(ctx, s, o)
	default:
		err = g.listenUDP(s, o, hasStore)
	}
	if err != nil {
		return err
	}
	g.Code = s.Code
	if o.Join == "" {
		g.Peer, err = coop.Host(o.Coop)
	} else {
		g.Peer, err = coop.Join(host, o.Coop)
	}
	return err
}

// loadKey keeps a key for each name, so that two players can share a machine.
func loadKey(o Options) (session.Key, error) {
	digest := sha256.Sum256([]byte(o.Player)) // a name need not suit a file
	path, err := o.Saves.Path(fmt.Sprintf("player-%x", digest[:8]))
	if err != nil {
		return session.Key{}, err
	}
	return session.LoadKey(path + ".key")
}

// enterRoom gives s a transport through a rendezvous, and returns the address that a guest should join.
func (g *Game) enterRoom(ctx context.Context, s *session.Config, o Options) (host string, err error) {
	identity, err := s.Key.MarshalText()
	if err != nil {
		return "", err
	}
	endpoint, err := webrtc.Listen(ctx, webrtc.Config{Rendezvous: o.Host + o.Join, Room: session.Room(s.Code, s.Session), Identity: identity})
	if err != nil {
		return "", err
	}
	g.held = append(g.held, endpoint)
	s.Transport = endpoint
	s.Timeout = cmp.Or(s.Timeout, webrtc.SessionTimeout)
	if o.Join == "" {
		return "", nil
	}
	return endpoint.FirstPeer()
}
