package coop_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/cluster"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/playtest"
	"github.com/hinterland/hinterland/world/scripts"
)

func TestASpeakerHearsThemselvesAloneOrNot(t *testing.T) {
	playtest.Both(t, world.Config{}, func(g *playtest.Game) {
		assert.NoError(g.T, g.Me.Say(world.Message{Text: "Anyone there?"}))
		assert.ErrorIs(g.T, g.Me.Say(world.Message{To: "nobody"}), world.ErrNoPlayer)
		assert.ErrorContains(g.T, g.Me.Say(world.Message{Text: strings.Repeat("a", 5000)}), "may have 4096")
		g.Run(30)
		assert.Equal(g.T, []world.Message{{From: "player", Name: "player", Text: "Anyone there?"}}, g.Messages)
	})
}

func TestMessagesReachThoseTheyAreForInOrder(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, ada, bob := p.arrive("host", camp), p.arrive("ada", den), p.arrive("bob", far)
	p.run(30)
	p.Net.SetConditions(transport.Conditions{Delay: cluster.Tick, Jitter: 3 * cluster.Tick, Loss: 0.1})
	heard := map[*player]string{}
	p.afterStep = func() {
		for _, pl := range p.players {
			for _, m := range pl.World.Messages() {
				heard[pl] += m.Name + m.Topic + m.Text
			}
		}
	}
	for _, m := range []world.Message{{Text: "1"}, {To: "bob", Topic: "\xff", Text: "2"}, {To: "ada", Text: "3"}, {Text: "4"}} {
		require.NoError(t, ada.me.Say(m))
	}
	p.run(120)
	assert.Equal(t, map[*player]string{host: "ada1ada4", ada: "ada1ada\xff2ada3ada4", bob: "ada1ada\xff2ada4"}, heard)
}

func TestPlayersAreFoundAtAnyDistance(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, ada := p.arrive("host", camp), p.arrive("ada", far)
	ada.goTo(far.Add(3, 0))
	p.run(90)
	require.Len(t, host.World.Players(), 2)
	self, other := host.World.Players()[0], host.World.Players()[1]
	assert.Equal(t, world.Player{ID: "host", Name: "host", Peer: host.ID().String(), Local: true, Pos: camp, Avatar: host.me.Avatar()}, self)
	assert.Equal(t, world.Player{ID: "ada", Name: "ada", Peer: ada.ID().String(), Pos: far.Add(3, 0), Avatar: other.Avatar}, other)
	assert.False(t, other.Avatar.Live())
	assert.Equal(t, ada.me.Avatar().ID(), other.Avatar.ID())

	ada.goTo(camp)
	p.until("the host sees ada", func() bool { return host.World.Players()[1].Avatar.Live() })
	ada.Crash()
	p.until("ada is missed", func() bool { return len(host.World.Players()) == 1 })
}

// Card lies face down.
type Card struct {
	Back string
	Face string `coop:"private"`
}

func TestPrivateFieldsAreSavedAndPassedOnButNotMirrored(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	p.tune = func(cfg *world.Config, _ *coop.Options) {
		cfg.Kinds = append(wt.Kinds(),
			world.Kind{Name: "Card", Scripts: []world.ScriptDef{world.Script("card", Card{Face: "unknown"})}},
			world.Kind{Name: "Deck", Scripts: []world.ScriptDef{scripts.Container{}.Script()}})
	}
	host, ada, bob := p.arrive("host", camp), p.arrive("ada", den), p.arrive("bob", den)
	seenBy := func(pl *player, id world.ID) Card {
		card, _ := world.Get[Card](pl.item(id))
		return card
	}
	card := ada.spawn("Card", den, Card{"red", "king"})
	deck := ada.spawn("Deck", den)
	held, err := ada.World.NewStack(world.Spec{Kind: "Card", Scripts: []any{Card{"red", "joker"}}})
	require.NoError(t, err)
	require.NoError(t, ada.await(ada.World.Send(deck, scripts.Put{Item: held})).Err)
	p.run(30)
	assert.Equal(t, Card{"red", "unknown"}, seenBy(bob, card), "as it arrives")
	mirrored := bob.World.Lookup(deck).Result().Item.State
	assert.True(t, bytes.Contains(mirrored, []byte("red")) && !bytes.Contains(mirrored, []byte("joker")), "in a container: %q", mirrored)

	require.NoError(t, world.Edit(ada.item(card), func(c *Card, _ *world.Ctx) { *c = Card{"blue", "ace"} }))
	p.run(30)
	assert.Equal(t, Card{"blue", "unknown"}, seenBy(bob, card), "as it changes")
	bob.goTo(far)
	bob.goTo(den)
	assert.Equal(t, Card{"blue", "unknown"}, seenBy(bob, card), "as its group loads")

	ada.goTo(far)
	p.until("bob owns the card", func() bool { return bob.owns(card) })
	assert.Equal(t, Card{"blue", "ace"}, seenBy(bob, card), "after a handover")
	assert.Contains(t, string(bob.World.Lookup(deck).Result().Item.State), "joker")

	require.NoError(t, bob.item(card).MoveTo(camp))
	p.until("the host owns the card", func() bool { return host.owns(card) })
	assert.Equal(t, Card{"blue", "ace"}, seenBy(host, card), "after a transfer")
}

func TestATagThatWouldHideNothingIsRefused(t *testing.T) {
	type misspelt struct {
		Face string `coop:"privat"`
	}
	type hand struct{ Cards []Card }
	type embedding struct{ Card }
	open := func(script world.ScriptDef) error {
		w, err := world.Open(world.Config{Kinds: []world.Kind{{Name: "Thing", Scripts: []world.ScriptDef{script}}}})
		if err == nil {
			w.Abandon()
		}
		return err
	}
	assert.ErrorContains(t, open(world.Script("a", misspelt{})), `coop:"privat" is not known`)
	assert.ErrorContains(t, open(world.Script("a", hand{})), "cannot be private by itself")
	assert.NoError(t, open(world.Script("a", embedding{})))
}
