package coop

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// pair is a host and a guest, with the guest's link laid bare so that it can say anything.
type pair struct {
	net    *simnet.Network
	links  [2]*link
	worlds [2]*world.World
	store  store.Store
	chest  world.ID
}

func newPair(t testing.TB) *pair {
	land := new(wt.Land)
	p := &pair{net: simnet.New(1), chest: land.Add("Chest", "Chest", wt.At(1, 1))}
	for i, name := range []string{"host", "guest"} {
		o := Options{Session: session.Config{Transport: p.net.Listen(name), Code: "a-code-for-tests", Name: name}, Now: p.net.Now}
		o.Wait = func() error { p.step(p.worlds[:i]...); return nil }
		peer, err := newPeer(o, approach(i), "host")
		require.NoError(t, err)
		cfg := wt.Config(land)
		cfg.Coop, cfg.Levels, cfg.ViewDistance = peer.Coop(), 1, 1
		if i == 0 {
			p.store = cfg.Store
		}
		p.links[i], p.worlds[i] = peer.link, wt.Open(t, cfg).World
		_, err = p.worlds[i].AddPlayer(context.Background(), name, world.Spec{Kind: "Player"})
		require.NoError(t, err)
		require.NoError(t, p.worlds[i].Settle(context.Background()))
	}
	return p
}

func (p *pair) step(worlds ...*world.World) {
	p.net.Advance(time.Second / 60)
	for _, w := range worlds {
		_ = w.Update() // each test looks at the errors that concern it
	}
}

func (p *pair) run(steps int) {
	for range steps {
		p.step(p.worlds[:]...)
	}
}

var chunk = wigroup.ChunkKey("", 0, 0, 0)

func forged(id world.ID) codec.Row {
	return codec.AppendItem(nil, &world.StackItem{ID: id, Kind: "Gem"}, 0)
}

func TestWriteToAGroupThatIsNotHeldIsRefusedAndHarmsNothingElse(t *testing.T) {
	p := newPair(t)
	p.run(30)
	guest, late := p.links[1], new(journal.Batch)
	late.Put(chunk, worlditem.AuthoredID("late"), forged(worlditem.AuthoredID("late")))
	for range 2 { // the second arrives once the epoch has ended
		guest.member.Commit(seam.Commit{Changes: late}, func([]journal.Found) { t.Error("it has a receipt") })
	}
	conn := guest.conns[0]
	p.run(60)

	assert.Empty(t, wt.Saved(t, p.store, "Gem"))
	assert.Equal(t, 2, guest.epochs, "it discards its copies and rejoins")
	assert.Same(t, conn, guest.conns[0], "on the same connection")
	require.NoError(t, p.worlds[1].Update())
	chest, _ := p.worlds[1].Item(p.chest)
	assert.True(t, chest.Mirror())
}

func TestOldOwnersWriteAfterTheHandoverIsRefused(t *testing.T) {
	p := newPair(t)
	guest, key, id := p.links[1], wigroup.ChunkKey("", 0, 100, 0), worlditem.AuthoredID("late")
	var pins [2]*world.Pin
	for _, i := range []int{1, 0} {
		var err error
		pins[i], err = p.worlds[i].Pin(key, "business")
		require.NoError(t, err)
		p.run(30)
	}
	require.True(t, p.worlds[0].Why(key).Mirror)
	pins[1].Release()
	p.run(60)
	require.False(t, p.worlds[0].Why(key).Mirror)

	var late journal.Batch
	late.Put(key, id, forged(id))
	guest.member.Commit(seam.Commit{Changes: &late}, func([]journal.Found) { t.Error("it has a receipt") })
	p.run(60)
	assert.Empty(t, wt.Saved(t, p.store, "Gem"))
	saved := p.worlds[1].Save()
	p.run(30)
	assert.True(t, saved.Done())
	assert.NoError(t, saved.Err())
}

func TestPatienceStartsAgainWhileTheHostIsWorking(t *testing.T) {
	p := newPair(t)
	guest := p.links[1]
	guest.opts.Patience, guest.opts.Wait = time.Second, func() error { return nil }
	guest.member.Greet(guest.hostID) // and the host is not stepped, so it never answers
	wait := func(working bool) (err error) {
		for i := 0; i < 70 && err == nil; i++ {
			if working && i%15 == 0 {
				guest.read(guest.hostID, wire.Encode(&wire.Working{Merged: 5}))
			}
			p.step(p.worlds[1])
			err = guest.wait(t.Context())
		}
		return err
	}
	require.NoError(t, wait(true))
	assert.Equal(t, []Transfer{{Stage: Merging, Peer: guest.hostID, Done: 5}}, guest.transfers)
	assert.ErrorIs(t, wait(false), ErrCutOff)
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	for cause, spoil := range map[string]func(o *Options, addr *string){
		"address":   func(_ *Options, addr *string) { *addr = "" },
		"Patience":  func(o *Options, _ *string) { o.Patience = -time.Second },
		"Version":   func(o *Options, _ *string) { o.Session.Version = strings.Repeat("v", maxVersion+1) },
		"Transport": func(o *Options, _ *string) { o.Session.Transport = nil },
	} {
		o, addr := Options{Session: session.Config{Transport: simnet.New(1).Listen("guest"), Code: "a-code-for-tests", Version: strings.Repeat("v", maxVersion)}}, "host"
		_, err := Join(addr, o)
		require.NoError(t, err)
		spoil(&o, &addr)
		_, err = Join(addr, o)
		assert.ErrorContains(t, err, cause)
	}
}

// FuzzMessage has either peer say anything to the other, which must not crash.
func FuzzMessage(f *testing.F) {
	id := worlditem.AuthoredID("Chest")
	var batch journal.Batch
	batch.Put(wigroup.PlayerKey("guest"), id, forged(id))
	batch.Remove(wigroup.PlayerKey("guest"), id, journal.Removal{Native: true})
	action := seam.Post{Group: chunk, Action: record.Action{ID: id, Target: id, Name: "loot", Args: []byte{0x80}, Origin: record.Origin{Peer: "x"}}}
	for _, m := range append(samples(),
		&wire.Hello{Attempt: 9, Header: record.Header{Branches: []record.Branch{{Name: "a"}}}.Encode()},
		&wire.Claim{Group: chunk, Authored: wire.IDs{id}},
		&wire.Commit{Number: 1, Changes: batch.Append(nil), Posts: []seam.Post{action, {Group: chunk, Item: forged(id)}}, Lookups: []world.ID{id}},
		&wire.Post{Post: action}, &wire.Watch{Token: 1, Group: chunk}, &wire.Sight{Sight: seam.Sight{Eyes: []world.Pos{{}}, Players: []string{"x"}}},
		&wire.CopyPart{Attempt: 1, Stale: []byte{1}, Whole: true, Writes: []store.Write{{Key: "g/shared", Value: []byte{1}}}},
	) {
		f.Add(wire.Encode(m), true)
		f.Add(wire.Encode(m), false)
	}
	for token := range uint64(8) {
		f.Add(wire.Encode(&wire.Items{Puts: []wire.Put{{Group: token, Item: forged(id), Final: true}}, Moved: wire.IDs{id}, Places: []uint64{token + 1, 1 << 30}}), false)
		f.Add(wire.Encode(&wire.Items{Gone: []wire.Gone{{ID: id, From: token, Destroyed: true}}}), false)
	}
	f.Fuzz(func(t *testing.T, data []byte, toHost bool) {
		p := newPair(t)
		to := p.links[1]
		if toHost {
			to = p.links[0]
		}
		to.read(to.conns[0].id, data)
		if len(data) > 0 && len(to.conns) > 0 {
			to.readDatagram(to.conns[0], data[0]%4, data[1:])
		}
		p.run(10)
		require.NoError(t, p.worlds[0].Update())
		if err := p.worlds[1].Update(); err != nil {
			require.NotContains(t, err.Error(), "panic")
		}
	})
}
