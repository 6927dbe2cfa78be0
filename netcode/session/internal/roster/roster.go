// Package roster is the list of a session's members and the tree that joins
// them. The server writes it, and every member keeps a copy.
package roster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

// ServerSerial is the server's serial in every term.
const ServerSerial = 1

// Member is an entry and what follows from it. The same pointer stands for a
// member until it leaves.
type Member struct {
	wire.Entry
	ID       wire.ID
	Up       *Member // nil at the top of a tree
	Depth    int     // hops from the top of its tree
	Rooted   bool    // the top of its tree is the server
	Children int
	Stats    wire.Row
}

// Full reports whether m can take no more children.
func (m *Member) Full() bool { return m.Children >= m.FanOut }

// blocked reports whether m, or a relay above it, is busy.
func (m *Member) blocked() bool { return m.Up != nil && (m.Stats.Busy || m.Up.blocked()) }

// Below returns the child of top that m is, or is beneath, or else nil.
func (m *Member) Below(top *Member) *Member {
	for ; m != nil; m = m.Up {
		if m.Up == top {
			return m
		}
	}
	return nil
}

// Roster is one server's members in one term. The zero value has no term yet.
type Roster struct {
	Members []*Member // by serial, and so by seniority
	header  wire.Update
}

// Server returns the member at the root.
func (r *Roster) Server() *Member { return r.Members[0] }

// Rank returns the server's rank.
func (r *Roster) Rank() wire.Rank { return r.header.Rank }

// Ticket returns the ticket for the present version.
func (r *Roster) Ticket() wire.Ticket {
	return wire.Ticket{Server: r.Server().Key, Term: r.header.Term, Version: r.header.Version}
}

func (r *Roster) index(serial uint64) (int, bool) {
	return slices.BinarySearchFunc(r.Members, serial, func(m *Member, s uint64) int { return cmp.Compare(m.Serial, s) })
}

// BySerial returns a member, or nil.
func (r *Roster) BySerial(serial uint64) *Member {
	if i, ok := r.index(serial); ok {
		return r.Members[i]
	}
	return nil
}

// ByID returns a member, or nil.
func (r *Roster) ByID(id wire.ID) *Member {
	for _, m := range r.Members {
		if m.ID == id {
			return m
		}
	}
	return nil
}

// Successors returns who may follow the server, in order.
func (r *Roster) Successors() []*Member {
	var list []*Member
	if r.header.BySeniority {
		list = slices.Clone(r.Members)
	} else {
		for _, serial := range r.header.Successors {
			list = append(list, r.BySerial(serial))
		}
	}
	return slices.DeleteFunc(list, func(m *Member) bool { return m == nil || m == r.Server() || m.FanOut == 0 })
}

// Next returns an update that follows the present version and changes nothing.
func (r *Roster) Next() *wire.Update {
	u := r.header
	u.Version++
	return &u
}

// Whole returns an update that gives all of the roster.
func (r *Roster) Whole() *wire.Update {
	u := r.header
	u.Whole, u.Put = true, make([]wire.Entry, len(r.Members))
	for i, m := range r.Members {
		u.Put[i] = m.Entry
	}
	return &u
}

// Apply makes a change and returns who came and went, or fails and changes nothing.
func (r *Roster) Apply(u *wire.Update) (came, went []*Member, err error) {
	for _, m := range r.Members {
		_, kept := slices.BinarySearchFunc(u.Put, m.Serial, func(e wire.Entry, s uint64) int { return cmp.Compare(e.Serial, s) })
		if m.Serial == u.Remove || u.Whole && !kept {
			went = append(went, m)
		}
	}
	if err := r.check(u, went); err != nil {
		return nil, nil, err
	}
	r.Members = slices.DeleteFunc(r.Members, func(m *Member) bool { return slices.Contains(went, m) })
	for _, e := range u.Put {
		m := r.BySerial(e.Serial)
		if m == nil {
			m = &Member{ID: trust.IDOf(e.Key)}
			r.Members, came = append(r.Members, m), append(came, m)
		}
		m.Entry = e
	}
	r.header = wire.Update{Term: u.Term, Version: u.Version, Rank: u.Rank, Successors: u.Successors, BySeniority: u.BySeniority}
	r.link()
	return came, went, nil
}

// check refuses an update that is old or inconsistent. A removed serial never comes back,
// so nobody can have its messages accepted again.
func (r *Roster) check(u *wire.Update, went []*Member) error {
	first, version := len(r.Members) == 0, r.header.Version
	switch {
	case first && !u.Whole, !first && u.Term != r.header.Term:
		return errors.New("an update to another roster")
	case u.Version < version, !u.Whole && u.Version != version+1:
		return fmt.Errorf("version %d of the roster follows %d", u.Version, version)
	case u.Remove == ServerSerial, u.Whole && (len(u.Put) == 0 || u.Put[0].Serial != ServerSerial):
		return errors.New("a roster without its server")
	}
	size, last := len(r.Members)-len(went), uint64(0)
	for i := range u.Put {
		e := &u.Put[i]
		if e.Serial <= last || e.Serial > u.Version || e.Serial == u.Remove {
			return fmt.Errorf("serial %d is out of order", e.Serial)
		}
		last = e.Serial
		if m := r.BySerial(e.Serial); m != nil {
			if m.Key != e.Key || m.Admission != e.Admission {
				return fmt.Errorf("serial %d changes hands", e.Serial)
			}
			continue
		}
		size++
		if e.Serial <= version ||
			slices.ContainsFunc(r.Members, func(m *Member) bool { return m.Key == e.Key && !slices.Contains(went, m) }) ||
			slices.ContainsFunc(u.Put[:i], func(other wire.Entry) bool { return other.Key == e.Key }) {
			return fmt.Errorf("serial %d is not a new member", e.Serial)
		}
	}
	if size > wire.MaxMembers {
		return fmt.Errorf("a roster of %d members", size)
	}
	return nil
}

// link derives the tree from the entries. It leaves out an edge that would
// close a cycle, so every walk upward ends.
func (r *Roster) link() {
	for _, m := range r.Members {
		m.Up, m.Children = nil, 0
	}
	for _, m := range r.Members[1:] {
		if up := r.BySerial(m.Parent); up != nil && up != m && up.Below(m) == nil {
			m.Up = up
			up.Children++
		}
	}
	for _, m := range r.Members {
		top := m
		for m.Depth = 0; top.Up != nil; top = top.Up {
			m.Depth++
		}
		m.Rooted = top == r.Server()
	}
}

// WithRoom returns the rooted members with room for a child, nearest the
// server first. It leaves out those that a stalled game has cut off.
func (r *Roster) WithRoom() []*Member {
	var open []*Member
	for _, m := range r.Members {
		if m.Rooted && !m.Full() && !m.blocked() {
			open = append(open, m)
		}
	}
	slices.SortStableFunc(open, func(a, b *Member) int { return a.Depth - b.Depth })
	return open
}
