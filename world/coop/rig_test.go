package coop_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/cluster"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

var (
	camp = wt.At(-2e5, 0)
	den  = wt.At(100, 100)
	far  = wt.At(2e5, 0)
)

// party is some players on a network with a round trip of 100 ms. The first is the host.
type party struct {
	*cluster.Cluster
	t         *testing.T
	writers   cluster.Writers
	players   []*player
	tune      func(*world.Config, *coop.Options) // for the players added from now on
	afterStep func()
}

type player struct {
	*cluster.Node
	party *party
	me    *world.Viewer
	log   []world.Event
	start world.Pos
	// inCycle counts the checks in a row that have found a cycle while it had a host.
	inCycle int
}

func newParty(t *testing.T, seed uint64, land *wt.Land) *party {
	cfg := wt.Config(land)
	cfg.Autosave, cfg.ViewDistance, cfg.Levels = 30, 2, 1
	p := &party{Cluster: cluster.New(seed, cfg), t: t}
	p.Net.SetConditions(transport.Conditions{Delay: 50 * time.Millisecond})
	t.Cleanup(p.Stop)
	return p
}

// add adds a player who has yet to start.
func (p *party) add(name string, at world.Pos) *player {
	pl := &player{party: p, start: at}
	pl.Node = p.Add(name, func(n *cluster.Node) (err error) {
		defer func() { pl.me = nil }()
		if pl.me, err = n.World.AddPlayer(context.Background(), name, world.Spec{Kind: "Player", Pos: pl.start}); err != nil {
			return err
		}
		for err == nil {
			if err = n.Next(); err == nil {
				pl.log = append(pl.log, n.World.Events()...)
			}
		}
		return err
	})
	pl.Tune, p.players = p.tune, append(p.players, pl)
	return pl
}

// arrive starts a player, as the host if they are the first, and waits until they can see.
func (p *party) arrive(name string, at world.Pos) *player {
	p.t.Helper()
	pl := p.add(name, at)
	if host := p.Host(); host == nil {
		pl.Serve()
	} else {
		pl.Join(host)
	}
	p.until(name+" is in", pl.ready)
	return pl
}

func (p *party) run(steps int) {
	p.t.Helper()
	for range steps {
		p.Step()
		if p.afterStep != nil {
			p.afterStep()
		}
		if p.Steps%10 != 0 {
			continue
		}
		require.NoError(p.t, p.writers.Check(p.Cluster))
		for _, pl := range p.players {
			if pl.me != nil {
				pl.verify()
			}
		}
	}
}

func (p *party) until(what string, done func() bool) {
	p.t.Helper()
	for i := 0; !done(); i++ {
		if i == 3000 {
			for _, pl := range p.players {
				p.t.Logf("%v: up %v, error %v", pl, pl.Up(), pl.Err)
			}
			p.t.Fatalf("gave up waiting until %s", what)
		}
		p.run(1)
	}
}

// verify allows for the cycle that two peers can make at once, until a commit has had time to break it.
func (pl *player) verify() {
	pl.party.t.Helper()
	err := pl.World.Verify()
	if !errors.Is(err, world.ErrCycle) {
		pl.inCycle = 0
	} else if pl.Peer.Connected() {
		pl.inCycle++
	}
	if pl.inCycle > 50 || !errors.Is(err, world.ErrCycle) {
		require.NoError(pl.party.t, err, "%v at step %d", pl, pl.party.Steps)
	}
}

func (pl *player) ready() bool {
	return pl.me != nil && pl.Peer.Connected() && pl.me.Ready() && pl.World.Stats().Loading == 0
}

func (pl *player) goTo(pos world.Pos) {
	pl.party.t.Helper()
	require.NoError(pl.party.t, pl.me.MoveTo(pos))
	pl.party.run(2)
	pl.party.until(pl.Name+" has arrived", pl.ready)
}

// item returns the player's copy of an item, which may be stale.
func (pl *player) item(id world.ID) (item world.Item) {
	if pl.World != nil {
		item, _ = pl.World.Item(id)
	}
	return item
}

func (pl *player) owns(id world.ID) bool { return pl.item(id).Live() && !pl.item(id).Mirror() }

func (pl *player) gold(id world.ID) int {
	p, _ := world.Get[wt.Purse](pl.item(id))
	return p.Gold
}

func (pl *player) setGold(id world.ID, gold int) {
	pl.party.t.Helper()
	require.NoError(pl.party.t, world.Edit(pl.item(id), func(p *wt.Purse, _ *world.Ctx) { p.Gold = gold }))
}

func (pl *player) spawn(kind string, pos world.Pos, scripts ...any) world.ID {
	pl.party.t.Helper()
	item, err := pl.World.Spawn(world.Spec{Kind: kind, Pos: pos, Scripts: scripts})
	require.NoError(pl.party.t, err)
	return item.ID()
}

func (pl *player) save() {
	pl.party.t.Helper()
	r := pl.World.Save()
	pl.party.until(pl.Name+" has saved", r.Done)
	require.NoError(pl.party.t, r.Err())
}

func (pl *player) heard(t world.EventType) (events []world.Event) {
	for _, e := range pl.log {
		if e.Type == t {
			events = append(events, e)
		}
	}
	return events
}

// answers returns the results of a request so far.
func (pl *player) answers(request world.ID) (events []world.Event) {
	for _, e := range pl.heard(world.ActionDone) {
		if e.Request == request {
			events = append(events, e)
		}
	}
	return events
}

func (pl *player) await(request world.ID) world.Event {
	pl.party.t.Helper()
	pl.party.until("an action is answered", func() bool { return len(pl.answers(request)) > 0 })
	return pl.answers(request)[0]
}
