package coop

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// member is a peer's side of its talk with the host. The host is a member of itself.
type member struct {
	*link
	host     *stay // nil while there is none
	attempt  uint64
	welcomed bool // it has an epoch

	commits   uint64
	committed func([]journal.Found) // for the commit in flight
	lookups   int
	sentAt    time.Time

	clock    netcode.Clock
	pingedAt int64
	heir     heir
	offered  bool // it has offered its store for a copy
}

// cutOff ends the epoch. The world plays on with what it has, until the next begins.
func (m *member) cutOff() {
	m.host, m.welcomed, m.committed = nil, false, nil
	m.heir.gathered, m.heir.gathering, m.heir.copying = nil, false, false
	m.attempt++
}

// greet asks a host for a new epoch.
func (m *member) greet(host *stay) {
	if m.cutOff(); host == nil {
		return
	}
	m.host = host
	h := &hello{Attempt: m.attempt, Content: m.setup.Content, Heir: m.setup.Durable && !m.heir.declined}
	m.disk.add(chore{
		run: func(ctx context.Context) error {
			header, found, err := record.NewFramer().ReadHeader(ctx, m.setup.Store)
			if found {
				h.Header = header.Encode()
			}
			h.Heir = h.Heir && err == nil // a store that cannot be read is left alone
			return nil
		},
		done: func() {
			if m.attempt == h.Attempt {
				m.offered = h.Heir
				m.send(host, h)
			}
		},
	})
}

// hears reports whether a message from a stay belongs to the present epoch.
func (m *member) hears(from *stay) bool { return from == m.host && m.welcomed }

func (w *welcome) handle(l *link, from *stay) error {
	m := &l.member
	if from != m.host || w.Attempt != m.attempt {
		return nil
	}
	if w.Tick < 0 || w.Tick > netcode.MaxTick {
		return fmt.Errorf("tick %d is out of range", w.Tick)
	}
	m.welcomed, m.commits, m.clock = true, 0, netcode.Clock{}
	l.stats.Epochs++
	l.owner.reset()
	l.visitor.reset()
	l.world.Reset(w.Tick)
	l.world.Tell(seam.News{Kind: seam.HostChanged, Peer: from.id.String()})
	return nil
}

func (r *refusal) handle(l *link, from *stay) error {
	switch {
	case from != l.member.host:
	case r.OtherContent:
		l.world.Fail(fmt.Errorf("%w: %s", ErrOtherContent, r.Reason))
	default:
		l.world.Fail(fmt.Errorf("the host has refused this peer: %s", r.Reason))
	}
	return nil
}

func (r *restart) handle(l *link, from *stay) error {
	if from == l.member.host && r.Attempt == l.member.attempt {
		l.member.greet(from)
	}
	return nil
}

func (l *link) Commit(c seam.Commit, done func([]journal.Found)) {
	m := &l.member
	if !m.welcomed { // the next epoch begins by discarding it
		return
	}
	m.commits++
	m.committed, m.lookups, m.sentAt = done, len(c.Lookups), l.Now()
	out := &commit{Number: m.commits, Posts: c.Posts, Results: c.Results, Releases: c.Releases, Lookups: c.Lookups}
	if c.Changes != nil {
		out.Changes = c.Changes.Append(nil)
	}
	l.send(m.host, out)
}

func (r *receipt) handle(l *link, from *stay) error {
	m := &l.member
	if !m.hears(from) {
		return nil
	}
	done := m.committed
	if done == nil || len(r.Answers) != m.lookups {
		return errors.New("a receipt answers no commit")
	}
	found := make([]journal.Found, len(r.Answers))
	for i, a := range r.Answers {
		if found[i].Place = a.Place; a.Err != "" {
			found[i].Err = errors.New(a.Err)
		} else if a.Item != nil {
			if err := checkRow(a.Item); err != nil {
				return err
			}
			_, found[i].Err = new(codec.ItemDecoder).Decode(a.Item, &found[i].Item)
		}
	}
	m.committed = nil
	done(found)
	return nil
}

func (p *post) handle(l *link, from *stay) error {
	err := checkPost(&p.Post)
	if err == nil && l.member.hears(from) {
		l.world.Deliver(p.Post)
	}
	return err
}

func (r *result) handle(l *link, from *stay) error {
	if l.member.hears(from) {
		l.world.Answer(r.Result)
	}
	return nil
}

// farOff is the error, in ticks, past which a clock is set and not steered.
const farOff = 30

// ticks returns how many to run now, to stay on the host's clock.
func (m *member) ticks() int {
	if !m.welcomed || !m.clock.Synced() {
		return 1
	}
	if remote := int64(m.clock.Remote(m.frame)); remote-m.world.Tick() > farOff {
		m.world.Skip(remote - 1)
	}
	return m.clock.Steps(m.frame, m.world.Tick(), 0)
}

// ping sends the frame to the host, which returns it with its tick.
func (m *member) ping() {
	const every = 20 // frames
	if m.welcomed && m.host != m.home && m.frame-m.pingedAt >= every {
		m.pingedAt = m.frame
		m.sendDatagram(m.host, binary.BigEndian.AppendUint64([]byte{pingDatagram}, uint64(m.frame)))
	}
}

func (l *link) answerPing(from *stay, ping []byte) {
	if len(ping) == 8 && l.keeper != nil {
		l.sendDatagram(from, binary.BigEndian.AppendUint64(append([]byte{pongDatagram}, ping...), uint64(l.keeper.tick())))
	}
}

func (m *member) readPong(from *stay, pong []byte) {
	if len(pong) != 16 || !m.hears(from) {
		return
	}
	sent, tick := int64(binary.BigEndian.Uint64(pong)), int64(binary.BigEndian.Uint64(pong[8:]))
	if sent < 0 || sent > m.frame || tick < 0 || tick > netcode.MaxTick {
		return
	}
	if m.clock.Synced() && math.Abs(m.clock.Remote((sent+m.frame)/2)-float64(tick)) > farOff {
		m.clock = netcode.Clock{} // the host has paused, or this peer has
	}
	m.clock.Observe(sent, tick, m.frame)
}
