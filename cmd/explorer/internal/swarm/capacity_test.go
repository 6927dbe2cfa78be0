package swarm

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/internal/testkit/pgtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/postgres"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// crowd is a dedicated host and some bots, on a simulated network with a round trip of 100 ms.
type crowd struct {
	*cluster.Cluster
	host     *cluster.Node
	tally    Tally
	ready    int
	hostTime time.Duration // in its frames
	onFrame  func()        // is called in each of each bot's
}

func newCrowd(t testing.TB, bots int, plan Plan, tuneHost func(*world.Config)) *crowd {
	c := &crowd{Cluster: cluster.New(1, world.Config{Source: assets.New(assets.Options{Seed: 1}), Kinds: assets.Kinds()}), onFrame: func() {}}
	t.Cleanup(c.Stop)
	c.Net.SetConditions(transport.Conditions{Delay: 50 * time.Millisecond})
	c.host = c.Add("host", func(n *cluster.Node) (err error) {
		for err == nil {
			if err = n.Wait(); err == nil {
				start := time.Now()
				err = n.World.Update()
				c.hostTime += time.Since(start)
			}
		}
		return err
	})
	c.host.Tune = func(cfg *world.Config, o *coop.Options) {
		o.Session.MaxMembers, o.Session.FanOut, o.Successors = session.MaxMembers, session.MaxMembers, -1
		tuneHost(cfg)
	}
	c.host.Serve()
	for i := range bots {
		bot := c.Add(plan.PlayerName(i), func(n *cluster.Node) error { return c.play(n, plan, i) })
		bot.Tune = func(cfg *world.Config, o *coop.Options) { *cfg, o.OnTiming = Light(*cfg), c.tally.OnTiming }
	}
	return c
}

func (c *crowd) play(n *cluster.Node, plan Plan, number int) error {
	bot, err := NewBot(context.Background(), n.World, plan, number, &c.tally, c.Net.Now)
	ready := sync.OnceFunc(func() { c.ready++ })
	for err == nil {
		if err = n.Next(); err == nil {
			bot.Step()
			c.onFrame()
		}
		if err == nil && bot.me.Ready() {
			ready()
		}
	}
	return err
}

// gather has a bot join in each step, and waits until all can see.
func (c *crowd) gather(t testing.TB, step func()) {
	for c.host.World == nil {
		require.NoError(t, c.host.Err)
		step()
	}
	for _, n := range c.Nodes[1:] {
		n.Join(c.host)
		step()
	}
	for c.ready < len(c.Nodes)-1 {
		for _, n := range c.Nodes {
			require.NoError(t, n.Err, n.Name)
		}
		step()
	}
}

func (c *crowd) measure(d time.Duration, step func()) Report {
	c.tally.Start(c.Net.Now())
	for range d / cluster.Tick {
		step()
	}
	return c.tally.Report(len(c.Nodes)-1, c.Net.Now())
}

func TestBotsRoamAndTradeAndTheirWaitsAreMeasured(t *testing.T) {
	c := newCrowd(t, 4, Plan{Name: "bot", Spread: 20_000, TradeEvery: 60}, func(*world.Config) {})
	c.gather(t, c.Step)
	r := c.measure(5*time.Second, c.Step)
	assert.InDelta(t, 125, r.Commits.P50, 25, "a round trip, and a frame or two")
	assert.GreaterOrEqual(t, r.Grants.P50, r.Commits.P50, "that of a mirror waits for its owner too")
	assert.Greater(t, r.Actions.P50, 2*r.Commits.P50-1, "an action takes two commits")
	assert.Zero(t, r.FailedActions)
	assert.InDelta(t, 60, r.FrameRate, 1)
}

func TestPercentilesAreOfTheNearestRank(t *testing.T) {
	h := histogram{}
	for ms := range 200 {
		h.add(time.Duration(ms+1) * time.Millisecond)
	}
	assert.Equal(t, Latency{Count: 200, P50: 100, P99: 198, Max: 200}, h.latency())
}

// chargedStore makes each call last as long on the simulation's clock as it really did. Hundreds of
// worlds in one process run slower than real time, and the database would otherwise seem that much faster.
type chargedStore struct {
	store.Fenced
	mu      sync.Mutex
	moved   *sync.Cond
	now     time.Duration
	reads   int
	commits int
	written int
	writing time.Duration
}

func (s *chargedStore) advance(to func(time.Duration) time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = to(s.now)
	s.moved.Broadcast()
}

func (s *chargedStore) charge(call func(), count func(took time.Duration)) {
	s.mu.Lock()
	due, start := s.now, time.Now()
	s.mu.Unlock()
	call()
	took := time.Since(start)
	s.mu.Lock()
	defer s.mu.Unlock()
	count(took)
	for s.now > 0 && s.now < due+took { // the clock stands at 0 while the host opens and closes
		s.moved.Wait()
	}
}

func (s *chargedStore) Read(ctx context.Context, keys []string) (entries []store.Entry, err error) {
	s.charge(func() { entries, err = s.Fenced.Read(ctx, keys) }, func(time.Duration) { s.reads++ })
	return entries, err
}

func (s *chargedStore) Commit(ctx context.Context, writes []store.Write) (err error) {
	s.charge(func() { err = s.Fenced.Commit(ctx, writes) }, func(took time.Duration) {
		s.commits, s.writing = s.commits+1, s.writing+took
		for _, w := range writes {
			s.written += len(w.Key) + len(w.Value)
		}
	})
	return err
}

// BenchmarkSwarmOnPostgres has bots roam in pairs, far apart, for ten seconds of the simulated network, or three with -short.
func BenchmarkSwarmOnPostgres(b *testing.B) {
	db := pgtest.Start(b)
	for _, bots := range []int{16, 64, 200, 254} {
		b.Run(fmt.Sprint("players=", bots), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				measureSwarm(b, pgtest.URL(fmt.Sprint(bots, "-", i), db.Addr), bots)
			}
			b.ReportMetric(0, "ns/op") // every player runs in this process
		})
	}
}

func measureSwarm(b *testing.B, url string, bots int) {
	span := 10 * time.Second
	if testing.Short() {
		span = 3 * time.Second
	}
	db, err := postgres.Open(b.Context(), url)
	require.NoError(b, err)
	defer db.Close()
	s := &chargedStore{Fenced: db}
	s.moved = sync.NewCond(&s.mu)
	c := newCrowd(b, bots, Plan{Name: "bot", Spread: 20_000}, func(cfg *world.Config) { cfg.Store, cfg.Synchronous = s, false })
	defer c.Stop()
	defer s.advance(func(time.Duration) time.Duration { return 0 })
	ticks := time.Tick(cluster.Tick)
	step := func() {
		<-ticks
		c.Step()
	}
	c.gather(b, step)
	c.onFrame = func() {
		s.advance(func(now time.Duration) time.Duration { return now + cluster.Tick/time.Duration(bots) })
	}
	for range 2 * time.Second / cluster.Tick {
		step()
	}

	s.mu.Lock()
	s.reads, s.commits, s.written, s.writing, c.hostTime = 0, 0, 0, 0, 0
	s.mu.Unlock()
	before, start := c.host.Socket().Traffic(), time.Now()
	r := c.measure(span, step)
	after := c.host.Socket().Traffic()
	require.True(b, c.United())
	require.Zero(b, r.FailedActions)

	s.mu.Lock()
	defer s.mu.Unlock()
	each := span.Seconds() * float64(bots)
	for unit, figure := range map[string]float64{
		"commit-p50-ms": float64(r.Commits.P50), "commit-p99-ms": float64(r.Commits.P99),
		"grant-p99-ms": float64(r.Grants.P99), "action-p99-ms": float64(r.Actions.P99),
		"commits/s/player": float64(r.Commits.Count) / each, "grants/s/player": float64(r.Grants.Count) / each,
		"sent-B/s/player": float64(after.BytesSent-before.BytesSent) / each, "received-B/s/player": float64(after.BytesReceived-before.BytesReceived) / each,
		"db-reads/s/player": float64(s.reads) / each, "db-B/s/player": float64(s.written) / each,
		"db-commits/s": float64(s.commits) / span.Seconds(), "db-commit-ms": s.writing.Seconds() * 1000 / float64(s.commits),
		"host-frame-ms": c.hostTime.Seconds() * 1000 / float64(span/cluster.Tick), "real-s": time.Since(start).Seconds(),
	} {
		b.ReportMetric(figure, unit)
	}
}
