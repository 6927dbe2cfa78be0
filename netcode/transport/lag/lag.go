// Package lag makes any [transport.Transport] worse, to try a game on a bad
// network while it runs on a good one.
package lag

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/internal/netem"
)

const (
	maxQueued    = 4 * transport.MaxMessage  // bytes held on their way out, for each link
	maxHeld      = 16 * transport.MaxMessage // bytes held on their way in, in all
	maxDatagrams = 4096                      // held on their way out, for each link; more are lost
	itemCost     = 64                        // added to each size, so that empty data counts too
)

// Transport delays, loses and repeats what passes through it, in both
// directions: wrap one end of a link, and its round trip grows by twice the
// Delay. What is held moves on in Poll, so delays round up to whole frames.
type Transport struct {
	inner      transport.Transport
	now        func() time.Time
	start      time.Time
	rng        *rand.Rand
	conditions transport.Conditions

	links    map[transport.Link]*link
	outgoing netem.Queue[packet]
	incoming netem.Queue[transport.Event]
	stalled  []*link // those with a backlog
	held     int
	scratch  []transport.Event
}

var _ transport.Transport = (*Transport)(nil)

type link struct {
	id             transport.Link
	out, in        netem.Path
	info           transport.Info // the last seen, which outlives the inner link
	announced      bool
	backlog        []packet // due, but refused by the inner transport so far
	queued         int
	datagrams      int // held on their way out
	sent, received uint64
}

// packet is a Message, a Datagram, or the reason for a Disconnected.
type packet struct {
	link *link
	kind transport.EventKind
	data []byte
}

// Wrap takes over inner, which has no links yet. It changes nothing until
// SetConditions is called. A nil now is the real clock.
func Wrap(inner transport.Transport, seed uint64, now func() time.Time) *Transport {
	if now == nil {
		now = time.Now
	}
	return &Transport{
		inner: inner, now: now, start: now(),
		rng:   rand.New(rand.NewPCG(seed, 0x6c6167)),
		links: map[transport.Link]*link{},
	}
}

// SetConditions applies c to each direction, from now on.
func (t *Transport) SetConditions(c transport.Conditions) { t.conditions = c }

// Conditions returns what SetConditions was last given.
func (t *Transport) Conditions() transport.Conditions { return t.conditions }

func (t *Transport) elapsed() time.Duration { return t.now().Sub(t.start) }

// Addr implements [transport.Transport].
func (t *Transport) Addr() string { return t.inner.Addr() }

// Dial implements [transport.Transport].
func (t *Transport) Dial(addr string) transport.Link {
	id := t.inner.Dial(addr)
	t.links[id] = &link{id: id}
	return id
}

// Send implements [transport.Transport].
func (t *Transport) Send(id transport.Link, how transport.Delivery, data []byte) error {
	l := t.links[id]
	if l == nil || !l.announced {
		return transport.ErrNoLink
	}
	if err := how.Check(len(data)); err != nil {
		return err
	}
	now, full := t.elapsed(), l.queued+len(data)+itemCost > maxQueued
	switch {
	case how == transport.Reliable && full:
		return transport.ErrFull
	case how == transport.Reliable:
		t.hold(l.out.Message(t.conditions, t.rng, now, len(data)), packet{l, transport.Message, slices.Clone(data)})
	case l.datagrams < maxDatagrams:
		at, copies := l.out.Datagram(t.conditions, t.rng, now, len(data))
		l.datagrams += copies
		for _, at := range at[:copies] {
			t.outgoing.Push(at, packet{l, transport.Datagram, slices.Clone(data)})
		}
	}
	l.sent += uint64(len(data))
	t.release(now)
	return nil
}

func (t *Transport) hold(until time.Duration, p packet) {
	p.link.queued += len(p.data) + itemCost
	t.outgoing.Push(until, p)
}

// release hands the inner transport what is due.
func (t *Transport) release(now time.Duration) {
	for p := range t.outgoing.Due(now) {
		if p.kind == transport.Datagram {
			p.link.datagrams--
			_ = t.inner.Send(p.link.id, transport.Unreliable, p.data) // a datagram may be lost
			continue
		}
		if len(p.link.backlog) == 0 {
			t.stalled = append(t.stalled, p.link)
		}
		p.link.backlog = append(p.link.backlog, p)
	}
	t.stalled = slices.DeleteFunc(t.stalled, t.drain)
}

// drain reports whether it could pass on all of a link's backlog.
func (t *Transport) drain(l *link) bool {
	for ; len(l.backlog) > 0; l.backlog = l.backlog[1:] {
		p := l.backlog[0]
		if p.kind == transport.Disconnected {
			t.inner.Disconnect(l.id, string(p.data))
		} else if err := t.inner.Send(l.id, transport.Reliable, p.data); errors.Is(err, transport.ErrFull) {
			return false
		}
		l.queued -= len(p.data) + itemCost
	}
	return true
}

// Poll implements [transport.Transport].
func (t *Transport) Poll(events []transport.Event) []transport.Event {
	now := t.elapsed()
	t.release(now)
	if t.held < maxHeld {
		t.scratch = t.inner.Poll(t.scratch[:0])
		for _, ev := range t.scratch {
			t.delay(now, ev)
		}
		clear(t.scratch)
	}
	for ev := range t.incoming.Due(now) {
		t.held -= len(ev.Data) + itemCost
		l := t.links[ev.Link]
		if l == nil || ev.Kind == transport.Datagram && !l.announced {
			continue
		}
		l.announced = true
		l.received += uint64(len(ev.Data))
		if ev.Kind == transport.Disconnected {
			delete(t.links, ev.Link)
		}
		events = append(events, ev)
	}
	return events
}

func (t *Transport) delay(now time.Duration, ev transport.Event) {
	l := t.links[ev.Link]
	if ev.Kind == transport.Connected {
		if l == nil {
			l = &link{id: ev.Link}
			t.links[ev.Link] = l
		}
		l.info, _ = t.inner.Info(ev.Link)
	}
	if l == nil {
		return
	}
	at, copies := [2]time.Duration{}, 1
	if ev.Kind == transport.Datagram {
		at, copies = l.in.Datagram(t.conditions, t.rng, now, len(ev.Data))
	} else {
		at[0] = l.in.Message(t.conditions, t.rng, now, len(ev.Data))
	}
	for i, at := range at[:copies] {
		if i > 0 {
			ev.Data = slices.Clone(ev.Data)
		}
		t.held += len(ev.Data) + itemCost
		t.incoming.Push(at, ev)
	}
}

// Info implements [transport.Transport]. The round trip includes the added delay.
func (t *Transport) Info(id transport.Link) (transport.Info, bool) {
	l := t.links[id]
	if l == nil || !l.announced {
		return transport.Info{}, false
	}
	if info, ok := t.inner.Info(id); ok {
		l.info = info
	}
	info := l.info
	info.RTT += 2*t.conditions.Delay + t.conditions.Jitter
	info.Queued += l.queued
	info.Sent, info.Received = l.sent, l.received
	return info, true
}

// Disconnect implements [transport.Transport].
func (t *Transport) Disconnect(id transport.Link, reason string) {
	l := t.links[id]
	if l == nil {
		return
	}
	delete(t.links, id)
	if !l.announced {
		t.inner.Disconnect(id, reason)
		return
	}
	now := t.elapsed()
	t.hold(l.out.Message(t.conditions, t.rng, now, 0), packet{l, transport.Disconnected, []byte(reason)})
	t.release(now)
}

// Close implements [transport.Transport]. What is still held leaves at once.
func (t *Transport) Close() error {
	t.release(math.MaxInt64)
	clear(t.links)
	return t.inner.Close()
}
