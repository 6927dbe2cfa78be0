package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/tunnel"
	"github.com/hinterland/hinterland/netcode/transport"
)

// peer is the game played peer to peer. Whoever is the session's host runs the
// server, as does a peer that is still alone, and each new host starts a new match.
type peer struct {
	session *session.Session
	tunnel  *tunnel.Tunnel
	player  transport.Transport // the client's end of the tunnel
	bots    int

	server *server // nil on a guest
	client *client
	news   string // the latest, for the window
}

// newPeer starts pairing. The client's transport is whatever wrap makes of it.
func newPeer(cfg session.Config, bots int, wrap func(transport.Transport) transport.Transport) (*peer, error) {
	cfg.Session, cfg.Version = "arena", "1"
	s, err := session.New(cfg)
	if err != nil {
		return nil, err
	}
	p := &peer{session: s, tunnel: tunnel.New(s), bots: bots}
	p.player = wrap(p.tunnel.Client())
	return p, errors.Join(s.Pair(), p.follow(s.ID()))
}

// update runs one frame of the session, the server if it is here, and the client.
func (p *peer) update(now time.Time) error {
	events, moved := p.session.Update(now), false
	p.tunnel.Feed(events)
	for _, ev := range events {
		moved = moved || ev.Kind == session.HostChanged
		p.news = cmp.Or(headline(ev), p.news)
	}
	host := cmp.Or(p.session.Host(), p.session.ID())
	// A peer that gains its first guest, or loses its last, plays on.
	if moved && (host != p.session.ID() || p.server == nil) {
		if err := p.follow(host); err != nil {
			return err
		}
	}
	if p.server != nil {
		if err := p.server.tick(); err != nil {
			return err
		}
	}
	if err := p.client.update(); err != nil {
		p.news = err.Error()
		return p.rejoin(host)
	}
	return nil
}

// follow moves the game to a new host.
func (p *peer) follow(host session.PeerID) (err error) {
	p.server = nil
	if host == p.session.ID() {
		p.server, err = newServer(p.tunnel, p.bots, uint64(host[0]))
	}
	return errors.Join(err, p.rejoin(host))
}

func (p *peer) rejoin(host session.PeerID) (err error) {
	if p.client != nil {
		p.client.net.Close()
	}
	p.client, err = newClient(p.player, host.String())
	return err
}

func headline(ev session.Event) string {
	switch ev.Kind {
	case session.Joined, session.Left, session.Replaced, session.Busy, session.Resumed:
		return fmt.Sprintf("%s: %s", ev.Kind, ev.Name)
	case session.HostLost, session.HostBack, session.Merged:
		return ev.Kind.String()
	case session.DiscoveryFailed:
		return ev.Err.Error()
	case session.Refused:
		return fmt.Sprintf("%s: %v", ev.Addr, ev.Err)
	}
	return ""
}

// tree describes the session, a line for each member beneath its parent.
func (p *peer) tree() []string {
	members := p.session.Members()
	if len(members) == 0 {
		return []string{"Looking for others..."}
	}
	var lines []string
	var list func(parent session.PeerID, indent string)
	list = func(parent session.PeerID, indent string) {
		for _, m := range members {
			if m.Parent != parent {
				continue
			}
			name, link := indent+m.Name, fmt.Sprintf("%d ms", m.RTT.Milliseconds())
			if m.ID == p.session.ID() {
				name += " (you)"
			}
			if m.Depth < 0 {
				link = "cut off"
			} else if m.Depth == 0 {
				link = ""
			}
			lines = append(lines, fmt.Sprintf("%-22.22s %-6s %7s %6d kB out %6d kB in", name, m.Mode, link, m.Sent/1000, m.Received/1000))
			list(m.ID, indent+"  ")
		}
	}
	list(session.PeerID{}, "")
	return lines
}
