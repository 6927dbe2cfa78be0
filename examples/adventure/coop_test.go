package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

func TestAGuestUnlocksTheFortWithTheKeyFromTheHostsChest(t *testing.T) {
	net := simnet.New(1)
	net.SetConditions(transport.Conditions{Delay: 40 * time.Millisecond})
	var games []*game
	idle := func() (err error) {
		net.Advance(time.Second / 60)
		for i := 0; i < len(games) && err == nil; i++ {
			err = games[i].step(input{})
		}
		return err
	}
	arrive := func(name string, n network) *game {
		n.code = "a-code-for-the-test"
		o := n.options("")
		o.Player, o.Coop.Now, o.Coop.Wait = name, net.Now, idle
		o.Coop.Session.Transport, o.Coop.Session.Key, o.Coop.Session.Name = net.Listen(name), session.NewKey(), name
		cfg := config(store.NewMemory())
		cfg.Synchronous, cfg.WorkBudget = true, 1000
		g, err := openGame(t.Context(), cfg, o)
		require.NoError(t, err)
		t.Cleanup(g.w.Abandon)
		games = append(games, g)
		return g
	}
	wait := func() {
		for range 90 {
			require.NoError(t, idle())
		}
	}
	host := arrive(owner, network{listen: owner})
	guest := arrive("guest", network{join: owner})
	useAt := func(pos world.Pos) {
		for _, g := range games { // the host is there first
			require.NoError(t, g.me.MoveTo(pos))
			wait()
		}
		require.True(t, guest.nearest().Mirror())
		require.NoError(t, guest.step(input{use: true}))
		wait()
	}

	useAt(cell(23, 37))
	require.Equal(t, "You find a Key.", guest.news)
	require.Equal(t, 1, guest.bag().Count(key))
	require.NoError(t, guest.step(input{chat: "I have the key."}))
	wait()
	require.Equal(t, "guest: I have the key.", host.news)
	useAt(cell(70, 26))
	require.Zero(t, guest.bag().Count(key))
	for _, g := range []*game{host, guest} {
		door, _ := world.Get[Door](g.nearest())
		require.Equal(t, Door{Open: true}, door)
	}
}
