package tour

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// MaxPlayers bounds a Party.
const MaxPlayers = 32

// partyTimeout bounds a wait, in simulated time.
const partyTimeout = 5 * time.Minute

// Party describes a tour of several players on a simulated network.
type Party struct {
	Players int
	// Latency is the round trip, and Loss the chance that a packet is lost.
	Latency time.Duration
	Loss    float64
	// Crashes has players, the host among them, crash now and then and come back.
	Crashes bool
}

// PartyReport is what a Report adds in co-op.
type PartyReport struct {
	Players             int `json:"players"`
	Handovers           int `json:"handovers"`
	CrossOwnerTransfers int `json:"cross_owner_transfers"`
	Crashes             int `json:"crashes"`
	Merges              int `json:"merges"`
	// BytesSent has each player's total, what it relayed included. The first began as host.
	BytesSent []uint64 `json:"bytes_sent_per_player"`
}

// partyRun is a party on its way.
type partyRun struct {
	Options
	Party
	*cluster.Cluster
	report   *Report
	rand     *rand.Rand
	writers  cluster.Writers
	stops    map[*cluster.Node]int
	meetings map[int]world.Pos // by stop
	bots     map[*cluster.Node]*bot
	backAt   map[*cluster.Node]int // the step at which a crashed node restarts
}

// RunParty plays a tour in co-op. The first player hosts, on the Config's Store.
// Each makes every stop; at every other one they all meet, and trade relics.
func RunParty(ctx context.Context, o Options, p Party) (*Report, error) {
	start := time.Now()
	if err := SeedRelics(ctx, o.Config); err != nil {
		return nil, err
	}
	t := &partyRun{
		Options: o, Party: p, Cluster: cluster.New(o.Seed, tuned(o.Config)), report: newReport(o), rand: rand.New(rand.NewPCG(o.Seed, 7)),
		stops: make(map[*cluster.Node]int), meetings: make(map[int]world.Pos), bots: make(map[*cluster.Node]*bot), backAt: make(map[*cluster.Node]int),
	}
	defer t.Stop()
	t.report.PartyReport = &PartyReport{Players: p.Players}
	t.Net.SetConditions(transport.Conditions{Delay: p.Latency / 2, Jitter: p.Latency / 10, Loss: p.Loss})
	for i := range p.Players {
		n := t.Add(fmt.Sprint("tourist-", i+1), t.play)
		if i == 0 {
			n.Store = o.Config.Store
		}
		n.Store, n.Tune = &auditedStore{Store: n.Store, report: t.report}, func(_ *world.Config, o *coop.Options) { o.Successors = p.Players }
	}
	t.Nodes[0].Serve()
	for ctx.Err() == nil && t.leastStops() < o.Stops && t.report.Violations == 0 {
		t.step()
		if p.Crashes {
			t.maybeCrash()
		}
	}
	t.report.Stops = t.leastStops()
	t.leaveAll()
	for _, n := range t.Nodes {
		s, r := n.Totals(), t.report
		r.Handovers, r.CrossOwnerTransfers, r.Merges = r.Handovers+s.Handovers, r.CrossOwnerTransfers+s.Transfers, r.Merges+s.Merges
		r.BytesSent = append(r.BytesSent, n.Sent())
	}
	t.report.Ticks, t.report.Seconds = int64(t.Steps), time.Since(start).Seconds()
	return t.report, t.report.audit(o.Config.Store)
}

func (t *partyRun) leastStops() int {
	least := t.Stops
	for _, n := range t.Nodes {
		least = min(least, t.stops[n])
	}
	return least
}

// play is one run of one player, from opening the world to a crash.
func (t *partyRun) play(n *cluster.Node) error {
	w := n.World
	defer func() { t.report.add(w.Stats()) }()
	o := t.Options
	o.Progress = func(stops int) {
		t.stops[n] = stops
		if t.Progress != nil {
			t.Progress(t.leastStops())
		}
	}
	b, err := newBot(context.Background(), w, n.Name, o, t.report)
	if err != nil {
		return err
	}
	defer b.stop()
	defer delete(t.bots, n)
	t.bots[n], b.stops, b.partyRun = b, t.stops[n], t
	b.now, b.timeout = t.Net.Now, partyTimeout
	for {
		b.step()
		if err := n.Next(); err != nil {
			return err
		}
		b.check()
	}
}

// meeting returns where a stop is, if it is one that everybody makes.
func (t *partyRun) meeting(b *bot) (world.Pos, bool) {
	if b.stops%2 == 1 {
		return world.Pos{}, false
	}
	if _, agreed := t.meetings[b.stops]; !agreed {
		t.meetings[b.stops] = b.choose()
	}
	return t.meetings[b.stops].Add(b.rand.Float64()*60-30, b.rand.Float64()*60-30), true
}

// awaitOthers waits a while for the players that have yet to reach a meeting.
func (t *partyRun) awaitOthers(b *bot) {
	for i := 0; i < 900 && slices.ContainsFunc(t.Nodes, func(n *cluster.Node) bool {
		other := t.bots[n]
		return other != nil && other.stops <= b.stops && other.me.Pos().Dist(b.me.Pos()) > 200
	}); i++ {
		b.wait(1)
	}
	b.wait(60)
}

func (t *partyRun) step() {
	t.Step()
	for _, n := range t.Nodes {
		if !n.Up() && t.Steps >= t.backAt[n] {
			if n.Fatal() {
				t.report.violate("%v has stopped: %v", n, n.Err)
			}
			n.Rejoin()
			t.backAt[n] = t.Steps + 60
		}
	}
	if t.Steps%60 == 0 {
		if err := t.writers.Check(t.Cluster); err != nil {
			t.report.violate("step %d: %v", t.Steps, err)
		}
	}
}

func (t *partyRun) maybeCrash() {
	const meanTicks = 1500
	if n := t.Nodes[t.rand.IntN(len(t.Nodes))]; t.rand.IntN(meanTicks) == 0 && t.bots[n] != nil {
		n.Crash()
		t.backAt[n] = t.Steps + t.rand.IntN(600)
		t.report.Crashes++
	}
}

// leaveAll has everyone come back and then leave in turn, the first player last,
// so that its profile is the final one.
func (t *partyRun) leaveAll() {
	first := t.Nodes[0]
	until := func(what string, step func(), done func() bool) {
		for deadline := t.Net.Now().Add(partyTimeout); !done() && t.report.Violations == 0; step() {
			if t.Net.Now().After(deadline) {
				t.report.violate("step %d: gave up waiting until %s", t.Steps, what)
			}
		}
	}
	until("all are in one session", t.step, func() bool {
		host := t.Host()
		return t.United() && len(t.bots) == len(t.Nodes) && (host == first || slices.Contains(host.Peer.Successors(), first.ID()))
	})
	if t.report.Violations > 0 {
		return
	}
	host := t.Host()
	leave := func(n *cluster.Node) {
		if n.World == nil {
			return
		}
		t.report.routeMap.noteLoaded(n.World)
		if n.World.Close() != nil {
			t.report.Warnings = append(t.report.Warnings, fmt.Sprintf("%v left without saving", n))
		}
		n.Crash()
	}
	for _, n := range t.Nodes[1:] {
		if n != host {
			leave(n)
		}
	}
	if host != first {
		leave(host)
		until("the first player is the host", t.Step, func() bool { return t.Host() == first && first.Peer.Connected() })
	}
	leave(first)
}

// auditEvery is the commits between counts of a whole profile.
const auditEvery = 50

// auditedStore is a Store that counts its relics after some of its commits.
type auditedStore struct {
	store.Store
	report  *Report
	commits int
}

func (a *auditedStore) Commit(ctx context.Context, writes []store.Write) error {
	err := a.Store.Commit(ctx, writes)
	a.commits++
	if err == nil && a.commits%auditEvery == 0 {
		if n, err := CountRelics(a.Store); err != nil || n != Relics {
			a.report.violate("a commit left %d relics (%v)", n, err)
		}
		if err := a.report.auditCaravans(a.Store); err != nil {
			a.report.violate("a commit left the caravans unreadable: %v", err)
		}
	}
	return err
}
