package session_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/simlan"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

const (
	ms     = time.Millisecond
	second = time.Second
	code   = "7K3QD-M9XWB-04TZH-R6NCE"
)

// room is some peers on a simulated network. A peer's name is also its address,
// and decides its key.
type room struct {
	*simnet.Network
	t      testing.TB
	lan    *simlan.LAN
	random *rand.ChaCha8
	tick   time.Duration
	usual  []option
	peers  []*peer
	watch  func(*peer, session.Event) // if nil, events are kept in peer.events
}

type peer struct {
	*session.Session
	name    string
	node    *simnet.Node
	advert  session.Advert // what it advertises now
	stalled bool           // its process is alive, but its game calls no Update
	browse  int            // how often it has browsed
	events  []session.Event
	session.Discovery
}

type option func(*session.Config)

func fanOut(n int) option     { return func(c *session.Config) { c.FanOut = n } }
func priority(n uint8) option { return func(c *session.Config) { c.Priority = n } }
func onLoss(choice session.Choice) option {
	return func(c *session.Config) { c.OnHostLoss = choice }
}
func noDiscovery(c *session.Config) { c.Discovery = nil }
func never(session.Advert) bool     { return false }

func newRoom(t testing.TB, usual ...option) *room { return seededRoom(t, 1, usual...) }

func seededRoom(t testing.TB, seed uint64, usual ...option) *room {
	net := simnet.New(seed)
	net.SetConditions(transport.Conditions{Delay: 10 * ms})
	return &room{
		Network: net, t: t, lan: simlan.New(net), tick: 20 * ms, usual: usual,
		random: rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed))),
	}
}

func keyOf(name string) session.Key { return session.KeyFrom(sha256.Sum256([]byte(name))) }

func (p *peer) Advertise(a session.Advert) {
	p.advert = a
	p.Discovery.Advertise(a)
}

func (p *peer) Browse(found []session.Advert) []session.Advert {
	p.browse++
	return p.Discovery.Browse(found)
}

// GoString keeps a failed assertion short.
func (p *peer) GoString() string { return p.name }

func (p *peer) advertising() bool { return !p.advert.ID.IsZero() }

// add starts a process, in place of any other of that name.
func (r *room) add(name string, options ...option) *peer {
	p := &peer{name: name, node: r.Listen(name)}
	p.Discovery = r.lan.At(p.node)
	cfg := session.Config{Transport: p.node, Discovery: p, Code: code, Name: name, Session: "game", Rand: r.random}
	for _, option := range slices.Concat(r.usual, options) {
		option(&cfg)
	}
	if cfg.Key.ID().IsZero() {
		cfg.Key = keyOf(name)
	}
	var err error
	p.Session, err = session.New(cfg)
	require.NoError(r.t, err)
	r.peers = append(slices.DeleteFunc(r.peers, func(old *peer) bool { return old.name == name }), p)
	return p
}

func (r *room) pair(name string, options ...option) *peer {
	p := r.add(name, options...)
	require.NoError(r.t, p.Pair())
	return p
}

func (r *room) serve(name string, options ...option) *peer {
	p := r.add(name, options...)
	require.NoError(r.t, p.Serve())
	return p
}

func (r *room) join(name, addr string, options ...option) *peer {
	p := r.add(name, options...)
	require.NoError(r.t, p.Join(addr))
	return p
}

// party pairs peers one after another, with the first as host, and lets the
// session become established.
func (r *room) party(names ...string) []*peer {
	peers := []*peer{r.pair(names[0], priority(1))}
	for _, name := range names[1:] {
		peers = append(peers, r.pair(name))
		r.run(second)
	}
	r.run(7 * second)
	r.together(peers...)
	r.forget()
	return peers
}

// forget clears everyone's events.
func (r *room) forget() {
	for _, p := range r.peers {
		p.events = nil
	}
}

func (r *room) step() {
	r.Advance(r.tick)
	now := r.Now()
	for _, p := range r.peers {
		if !p.node.Running() || p.stalled {
			continue
		}
		events := p.Update(now)
		if r.watch == nil {
			p.events = append(p.events, events...)
			continue
		}
		for _, ev := range events {
			r.watch(p, ev)
		}
	}
}

func (r *room) run(d time.Duration) {
	for range d / r.tick {
		r.step()
	}
}

// isolate cuts some peers off from all the others.
func (r *room) isolate(peers ...*peer) {
	var in, out []string
	for _, p := range r.peers {
		if slices.Contains(peers, p) {
			in = append(in, p.name)
		} else {
			out = append(out, p.name)
		}
	}
	r.Partition(in, out)
}

func (r *room) byID(id session.PeerID) *peer {
	for _, p := range r.peers {
		if p.ID() == id {
			return p
		}
	}
	return nil
}

func (r *room) parentOf(p *peer) *peer {
	m, _ := p.Member(p.ID())
	return r.byID(m.Parent)
}

// together requires that the peers, and no others, are one session, and returns its host.
func (r *room) together(peers ...*peer) *peer {
	r.t.Helper()
	if err := united(peers); err != nil {
		require.FailNow(r.t, err.Error(), r.describe())
	}
	return r.byID(peers[0].Host())
}

// united says why some peers are not one session with one server and one tree.
func united(peers []*peer) error {
	servers := 0
	for _, p := range peers {
		if p.Mode() == session.Server {
			servers++
		}
		if p.Host() != peers[0].Host() {
			return fmt.Errorf("%s and %s have different hosts", p.name, peers[0].name)
		}
	}
	if servers != 1 {
		return fmt.Errorf("%d servers", servers)
	}
	tree := peers[0].Members()
	for _, p := range peers {
		same := slices.EqualFunc(tree, p.Members(), func(a, b session.Member) bool {
			return a.ID == b.ID && a.Parent == b.Parent && a.Depth >= 0
		})
		if !same || len(tree) != len(peers) {
			return fmt.Errorf("%s has not got the tree of %d members", p.name, len(peers))
		}
	}
	return nil
}

// flat says why a tree is deeper than it need be, or wider than it may be.
func flat(members []session.Member, fanOut int) error {
	children, deepest := map[session.PeerID]int{}, 0
	for _, m := range members {
		children[m.Parent]++
		deepest = max(deepest, m.Depth)
	}
	for _, m := range members {
		if n := children[m.ID]; n > fanOut || n < fanOut && m.Depth < deepest-1 {
			return fmt.Errorf("%s has %d children at depth %d of %d", m.Name, n, m.Depth, deepest)
		}
	}
	return nil
}

func (r *room) describe() string {
	var b strings.Builder
	for _, p := range r.peers {
		fmt.Fprintf(&b, "%s (%s, running %v):", p.name, p.Mode(), p.node.Running())
		for _, m := range p.Members() {
			fmt.Fprintf(&b, " %s@%d", m.Name, m.Depth)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// story returns a peer's events in words, but for changes of mode.
func (r *room) story(p *peer) (lines []string) {
	for _, ev := range p.events {
		who := "nobody"
		if other := r.byID(ev.Peer); other != nil {
			who = other.name
		}
		switch ev.Kind {
		case session.ModeChanged:
		case session.HostChanged:
			lines = append(lines, fmt.Sprintf("host is %s (%s)", who, ev.Cause))
		case session.Message, session.Datagram:
			lines = append(lines, fmt.Sprintf("%s from %s: %s", ev.Kind, who, ev.Data))
		default:
			lines = append(lines, fmt.Sprintf("%s: %s", ev.Kind, who))
		}
	}
	return lines
}

// errOf returns the error of a peer's latest event of a kind.
func (p *peer) errOf(kind session.EventKind) error {
	for _, ev := range slices.Backward(p.events) {
		if ev.Kind == kind {
			return ev.Err
		}
	}
	return nil
}

func (r *room) say(from, to *peer, text string) {
	r.t.Helper()
	require.NoError(r.t, from.Send(to.ID(), transport.Reliable, []byte(text)))
}
