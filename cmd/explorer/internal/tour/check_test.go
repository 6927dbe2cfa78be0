package tour

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// newWatchman returns a bot that stands among a profile's relics, and only checks.
func newWatchman(t *testing.T) *bot {
	cfg := wt.Config(new(wt.Land))
	cfg.Kinds = append(assets.GuestKinds(), Kind())
	require.NoError(t, SeedRelics(t.Context(), cfg))
	w, err := world.Open(cfg)
	require.NoError(t, err)
	t.Cleanup(w.Abandon)
	o := Options{Config: cfg}
	b, err := newBot(t.Context(), w, "watchman", o, newReport(o))
	require.NoError(t, err)
	t.Cleanup(b.stop)
	b.watch(t)
	require.Empty(t, b.report.Problems)
	return b
}

func (b *bot) watch(t *testing.T) {
	for range 2 * verifyEvery {
		require.NoError(t, b.w.Update())
		b.check()
	}
}

func (b *bot) someRelic(t *testing.T) world.Item {
	items := slices.Collect(b.w.All())
	i := slices.IndexFunc(items, func(i world.Item) bool { return i.Kind() == assets.Relic })
	require.GreaterOrEqual(t, i, 0)
	return items[i]
}

// finalAudit returns the problems that the saved profile alone shows.
func (b *bot) finalAudit(t *testing.T) []string {
	require.NoError(t, b.w.Close())
	r := &Report{Stops: 1}
	require.NoError(t, r.audit(b.Config.Store))
	require.Len(t, r.Problems, r.Violations)
	return r.Problems
}

func TestRelicsThatAreOnlyMovedPassEveryCheck(t *testing.T) {
	b := newWatchman(t)
	b.move(b.someRelic(t).ID(), scripts.PickUp{By: b.me.Avatar().ID()})
	b.watch(t)
	assert.Equal(t, 1, b.report.RelicMoves)
	assert.Empty(t, b.report.Problems)
	assert.Empty(t, b.finalAudit(t))
}

func TestDestroyedRelicIsNoticedAtOnce(t *testing.T) {
	b := newWatchman(t)
	require.NoError(t, b.someRelic(t).Destroy())
	b.watch(t)
	require.Len(t, b.report.Problems, 1)
	assert.Contains(t, b.report.Problems[0], "was destroyed")
}

func TestRelicThatVanishesIsMissedInTheProfile(t *testing.T) {
	b := newWatchman(t)
	_, err := b.someRelic(t).Take()
	require.NoError(t, err)
	assert.Equal(t, []string{"the profile holds 499 relics, not 500"}, b.finalAudit(t))

	r := new(Report)
	party := &auditedStore{Store: b.Config.Store, report: r}
	for range auditEvery {
		require.NoError(t, party.Commit(t.Context(), []store.Write{{Key: "absent"}}))
	}
	assert.Equal(t, 1, r.Violations, "and by a party, as it goes")
}

func TestDoubledRelicIsNoticedInMemoryAndInTheProfile(t *testing.T) {
	b := newWatchman(t)
	relic, err := b.someRelic(t).Take()
	require.NoError(t, err)
	require.NoError(t, world.Edit(b.me.Avatar(), func(c *scripts.Container, _ *world.Ctx) {
		c.Stacks = []scripts.Stack{{Items: []world.StackItem{relic, relic}}}
	}))
	b.watch(t)
	require.NotEmpty(t, b.report.Problems)
	assert.Contains(t, b.report.Problems[len(b.report.Problems)-1], "is in two places")
	problems := b.finalAudit(t)
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0], "saved twice")
}

func TestACaravanThatIsLostIsNoticed(t *testing.T) {
	land := new(wt.Land)
	id := land.Add(assets.Caravan, "caravan", world.Pos{})
	g := wt.Open(t, wt.Config(land))
	g.Watch(world.Pos{})
	r := &Report{caravans: map[world.ID]bool{id: true}}
	require.NoError(t, r.auditCaravans(g.Config.Store))
	require.Empty(t, r.Problems, "it is as authored")
	require.NoError(t, g.Live(id).Destroy())
	g.Commit()
	require.NoError(t, r.auditCaravans(g.Config.Store))
	assert.Len(t, r.Problems, 1)
}
