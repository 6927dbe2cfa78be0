package coop_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
)

// counted is a Store that checks its gems after every commit.
type counted struct {
	store.Store
	t    *testing.T
	want int
}

func (c *counted) Commit(ctx context.Context, writes []store.Write) error {
	err := c.Store.Commit(ctx, writes)
	if n := len(wt.Saved(c.t, c.Store, "Gem")); n != c.want {
		c.t.Errorf("a commit left %d gems, not %d", n, c.want)
	}
	return err
}

// endow saves some gems in a player's store, and has all the players' stores counted.
func (p *party) endow(land *wt.Land, pl *player, fill func(*wt.Game)) {
	cfg := wt.Config(land)
	cfg.Store, cfg.Levels = pl.Store, 1
	w := wt.Open(p.t, cfg)
	fill(w)
	require.NoError(p.t, w.Close())
	want := len(wt.Saved(p.t, pl.Store, "Gem"))
	for _, each := range p.players {
		each.Store = &counted{each.Store, p.t, want}
	}
}

// putGem fills a chest at the den, from too far off to wake the wolves.
func putGem(w *wt.Game, chest world.ID) world.ID {
	w.Watch(den.Add(0, 450))
	s, err := w.NewStack(world.Spec{Kind: "Gem"})
	require.NoError(w.T, err)
	return w.Ask(chest, scripts.Put{Item: s}).Result.(world.ID)
}

// fused is a Transport that fails in the act of sending a certain message.
type fused struct {
	transport.Transport
	left *int
	blow func()
}

func (f fused) Send(link transport.Link, how transport.Delivery, data []byte) error {
	if how == transport.Reliable {
		*f.left--
		if *f.left == 0 {
			f.blow()
		}
	}
	return f.Transport.Send(link, how, data)
}

// denStory has the guest find the den; the host follows, and loots the guest's
// chest; the guest leaves. One of them is crashed or cut off at its nth message
// since the start. It reports whether the story was that long.
func denStory(t *testing.T, victim int, crash bool, nth int) (reached bool) {
	land := new(wt.Land)
	lair := land.Add("Den", "Den", den)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	host, guest := p.add("host", camp), p.add("guest", far)
	var gold world.ID
	p.endow(land, host, func(w *wt.Game) { gold = putGem(w, chest) })
	left, pl := -1, p.players[victim]
	pl.Tune = func(_ *world.Config, o *coop.Options) {
		o.Session.Transport = fused{o.Session.Transport, &left, func() {
			reached = true
			p.Net.Partition([]string{"host"}, []string{"guest"})
		}}
	}
	host.Serve()
	guest.Join(host.Node)
	p.until("both are in", func() bool { return host.ready() && guest.ready() })
	p.untilCopied(1)

	left = nth
	for _, scene := range []func(){
		func() { _ = guest.me.MoveTo(den) },
		func() { _ = host.me.MoveTo(den) },
		func() { host.World.Send(chest, scripts.Give{Item: gold, To: host.bag()}) },
		func() { _ = guest.me.MoveTo(far) },
	} {
		scene()
		for i := 0; i < 45 && !reached; i++ {
			p.run(1)
		}
		if reached {
			break
		}
	}
	left = -1
	if !reached {
		require.Equal(t, 1, host.holds(host.bag(), "Gem"), "undisturbed, the story ends well")
		require.True(t, host.owns(lair), "and the den has been handed over")
		return false
	}
	if crash {
		pl.Crash()
	}
	p.run(400)
	p.Net.Heal()
	if crash {
		pl.Rejoin()
	}
	p.until("they are together again", func() bool { return p.United() && host.ready() && guest.ready() })
	host.goTo(den)
	p.run(90)
	host.save()
	require.Equal(t, 1, host.holds(chest, "Gem")+host.holds(host.bag(), "Gem"))
	spawner, _ := world.Get[scripts.Spawner](host.item(lair))
	for _, wolf := range spawner.Offspring {
		require.True(t, host.item(wolf.ID).Live())
	}
	require.Len(t, spawner.Offspring, 3)
	return true
}

func TestTheWolfDenWithEitherSideLostAtEveryMessage(t *testing.T) {
	for victim, name := range []string{"host", "guest"} {
		for _, crash := range []bool{true, false} {
			t.Run(fmt.Sprint(name, "/crash=", crash), func(t *testing.T) {
				t.Parallel()
				nth := 1
				for ; denStory(t, victim, crash, nth) && !t.Failed(); nth++ {
					t.Log("lost at message", nth)
				}
				require.Greater(t, nth, 20)
			})
		}
	}
}

// lootStory has one guest loot another's chest, while one of the three peers
// crashes at its nth message. It reports whether the story was that long.
func lootStory(t *testing.T, victim, nth int) (reached bool) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	host, owner, looter := p.add("host", camp), p.add("owner", den), p.add("looter", den)
	var gold world.ID
	p.endow(land, host, func(w *wt.Game) { gold = putGem(w, chest) })
	left, pl := -1, p.players[victim]
	pl.Tune = func(_ *world.Config, o *coop.Options) {
		o.Session.Transport = fused{o.Session.Transport, &left, func() {
			reached = true
			others := slices.DeleteFunc([]string{"host", "owner", "looter"}, func(name string) bool { return name == pl.Name })
			p.Net.Partition([]string{pl.Name}, others)
		}}
	}
	host.Serve()
	for _, guest := range []*player{owner, looter} {
		guest.Join(host.Node)
		p.until("it is in", guest.ready)
	}
	p.untilCopied(2)

	left = nth
	looter.World.Send(chest, scripts.Give{Item: gold, To: looter.bag()})
	for i := 0; i < 90 && !reached; i++ {
		p.run(1)
	}
	left = -1
	if reached {
		pl.Crash()
		p.run(400)
		p.Net.Heal()
		pl.Rejoin()
		p.until("they are together again", func() bool { return p.United() && owner.ready() && looter.ready() })
		p.run(120)
	}
	bagged := looter.holds(looter.bag(), "Gem")
	require.Equal(t, 1, bagged+owner.holds(chest, "Gem"))
	require.True(t, reached || bagged == 1, "undisturbed, the looter has it")
	return reached
}

func TestLootedGoldExistsOnceWhoeverCrashesAtAnyMessage(t *testing.T) {
	for victim, name := range []string{"host", "owner", "looter"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nth := 1
			for ; lootStory(t, victim, nth) && !t.Failed(); nth++ {
				t.Log("crashed at message", nth)
			}
			require.Greater(t, nth, 3)
		})
	}
}
