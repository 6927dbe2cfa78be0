package session

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

// Discovery is how peers find each other: see [Addresses], and packages mdns
// and simlan. It is called during Update and must not wait.
//
// The interface is final. One that can fail also has the method Err() error,
// which the session reports as [DiscoveryFailed].
type Discovery interface {
	// Advertise replaces this peer's advert. The zero Advert withdraws it.
	Advertise(Advert)
	// Browse appends the adverts that are current. It is called several times a
	// second while the session is looking for anyone, and not otherwise.
	Browse(found []Advert) []Advert
}

// Advert is what a peer says of itself. One from a Discovery is only a hint,
// which the handshake confirms; it holds nothing derived from the join code.
type Advert struct {
	// Addr is where to dial. An advert with nothing else is an address to try.
	Addr          string
	ID            PeerID
	Name, Session string
	Mode          Mode
	// Server is the peer's host, which may be itself, or zero while it is pairing.
	Server PeerID
	// Clients is how many members the server has, besides itself.
	Clients int

	depth int
	rank  wire.Rank
}

// MarshalBinary encodes all but Addr in under 200 bytes. A Discovery carries
// adverts this way, since they have unexported fields.
func (a Advert) MarshalBinary() ([]byte, error) {
	w := a.toWire()
	return wire.Append(nil, &w), nil
}

// UnmarshalBinary reads what MarshalBinary returns, and leaves Addr as it is.
func (a *Advert) UnmarshalBinary(data []byte) error {
	m, err := wire.Decode(data)
	if err != nil {
		return fmt.Errorf("advert: %w", err)
	}
	w, ok := m.(*wire.Advert)
	if !ok {
		return errors.New("advert: another kind of message")
	}
	*a = advertFrom(w, a.Addr)
	return nil
}

func (a Advert) toWire() wire.Advert {
	return wire.Advert{
		ID: a.ID, Server: a.Server, Name: a.Name, Session: a.Session,
		Mode: uint8(a.Mode), Clients: a.Clients, Depth: a.depth, Rank: a.rank,
	}
}

func advertFrom(w *wire.Advert, addr string) Advert {
	return Advert{
		Addr: addr, ID: w.ID, Server: w.Server, Name: w.Name, Session: w.Session,
		Mode: Mode(w.Mode), Clients: w.Clients, depth: w.Depth, rank: w.Rank,
	}
}

// leader is who would be the host of a peer that joined this one.
func (a *Advert) leader() PeerID { return cmp.Or(a.Server, a.ID) }

// compare is positive if a's leader should be the host when it meets b's.
func (a *Advert) compare(b *Advert) int {
	return cmp.Or(
		cmp.Compare(a.rank.Tier, b.rank.Tier),
		cmp.Compare(a.rank.Priority, b.rank.Priority),
		cmp.Compare(a.Clients, b.Clients),
		b.leader().Compare(a.leader()),
	)
}

// Addresses is a Discovery that tries a fixed list, and advertises nothing. It
// is enough for one of two peers to list the other, and a peer may list itself.
type Addresses []string

// Advertise implements [Discovery].
func (Addresses) Advertise(Advert) {}

// Browse implements [Discovery].
func (list Addresses) Browse(found []Advert) []Advert {
	for _, addr := range list {
		found = append(found, Advert{Addr: addr})
	}
	return found
}

// advert describes this peer as it is now.
func (s *Session) advert() Advert {
	a := Advert{
		Addr: s.addr, ID: s.id, Name: s.cfg.Name, Session: s.cfg.Session, Mode: s.Mode(), Server: s.host,
	}
	if s.self != nil {
		a.Clients, a.depth, a.rank = len(s.roster.Members)-1, s.self.Depth, s.roster.Rank()
	}
	return a
}

// advertise keeps our advert up for as long as a newcomer should come here.
func (s *Session) advertise() {
	if s.cfg.Discovery == nil {
		return
	}
	a := s.advert()
	if a.Mode == Client || !s.hasHostPath() || !s.hasRoom(PeerID{}) || s.isServer() && a.Clients+1 >= s.cfg.MaxMembers {
		a = Advert{}
	}
	if a != s.advertised {
		s.advertised = a
		s.cfg.Discovery.Advertise(a)
	}
}
