package coop_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/worldtest"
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

// fused is a Transport that fails in the act of sending a certain message.
type fused struct {
	transport.Transport
	left *int
	blow func()
}

func (f fused) Send(link transport.Link, how transport.Delivery, data []byte) error {
	if how == transport.Reliable {
		if *f.left--; *f.left == 0 {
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
	p.endow(land, host, func(w *wt.Game) {
		w.Watch(den.Add(0, 450))
		s, err := w.NewStack(world.Spec{Kind: "Gem"})
		require.NoError(t, err)
		gold = w.Ask(chest, scripts.Put{Item: s}).Result.(world.ID)
	})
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
		return false
	}
	if crash {
		pl.Crash()
	}
	p.run(400)
	if p.Net.Heal(); crash {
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
