package play_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

var north, south, east = world.Vec{Y: -1}, world.Vec{Y: 1}, world.Vec{X: 1}

// sitting is a Player in a world that repeats exactly.
type sitting struct {
	*play.Player
	t       *testing.T
	notices *play.Notices
	// frame, if set, runs a frame of every world in a session.
	frame func()
}

func sit(t *testing.T, saves store.Store) *sitting {
	t.Helper()
	demo := assets.New(assets.Options{Seed: 1, Caravans: true})
	w, err := world.Open(world.Config{Source: demo, Store: saves, Kinds: assets.Kinds(), Synchronous: true, WorkBudget: 1 << 20})
	require.NoError(t, err)
	t.Cleanup(w.Abandon)
	return join(t, w, demo, "first")
}

func join(t *testing.T, w *world.World, demo *assets.Demo, id string) *sitting {
	t.Helper()
	me, err := w.AddPlayer(t.Context(), id, world.Spec{Kind: assets.Player, Pos: w.Info().Start})
	require.NoError(t, err)
	require.NoError(t, w.Settle(t.Context()))
	notices := &play.Notices{}
	return &sitting{play.NewPlayer(w, me, demo, notices), t, notices, nil}
}

func (s *sitting) walk(direction world.Vec, ticks int) {
	s.t.Helper()
	for range ticks {
		s.Walk(direction, play.RunSpeed)
		if s.frame != nil {
			s.frame()
			continue
		}
		require.NoError(s.t, s.World.Update())
		s.Observe()
	}
}

func (s *sitting) wait(ticks int) { s.walk(world.Vec{}, ticks) }

// approach stands the player just below the nearest item of a kind.
func (s *sitting) approach(kind string, gap float64) world.Item {
	s.t.Helper()
	for item := range s.World.Near(s.Pos(), 1000) {
		if item.Kind() == kind {
			require.NoError(s.t, s.Viewer.MoveTo(item.Pos().Add(0, gap)))
			s.wait(2)
			return item
		}
	}
	require.FailNow(s.t, "nothing near of kind "+kind)
	return world.Item{}
}

func (s *sitting) use(kind string) world.Item {
	item := s.approach(kind, 8)
	s.Use()
	s.wait(3)
	return item
}

func TestFountainAndWaterStopTheWalker(t *testing.T) {
	s := sit(t, nil)
	fountain := s.approach(assets.City, 32)
	s.walk(north, 40)
	assert.InDelta(t, fountain.Pos().Y+16, s.Pos().Y, 12)

	shore := s.Pos().Add(0, -700)
	for ; assets.Dry(s.World, shore); shore.X += 4 {
		require.NoError(t, s.Viewer.MoveTo(shore))
		s.wait(1)
	}
	s.walk(east, 30)
	assert.Less(t, s.Pos().X, shore.X+8, "it may slide a little along the shore")
	assert.True(t, assets.Dry(s.World, s.Pos()))
}

func TestNobodyIsTrappedWhereAJourneyEnds(t *testing.T) {
	s := sit(t, nil)
	fountain := s.approach(assets.City, 0)
	s.walk(south, 12)
	assert.Greater(t, s.Pos().Y, fountain.Pos().Y+40)
}

func TestHouseIsEnteredOnlyByItsDoor(t *testing.T) {
	s := sit(t, nil)
	house := s.approach(assets.House, -120)
	s.walk(south, 40)
	assert.False(t, s.House().Live())

	require.NoError(t, s.Viewer.MoveTo(house.Pos().Add(0, 20)))
	s.walk(north, 60)
	assert.Equal(t, house.ID(), s.House().ID())
	assert.Equal(t, house.ID(), s.OpenHouse().ID())
	assert.Equal(t, house.Name(), s.Place())
	s.walk(south, 60)
	assert.False(t, s.OpenHouse().Live())
}

func TestWhatIsDroppedIndoorsIsThereNextTime(t *testing.T) {
	saves := store.NewMemory()
	s := sit(t, saves)
	bread := s.use(assets.Bread).ID()
	require.Equal(t, 1, s.Count(assets.Bread))
	house := s.approach(assets.House, 20).ID()
	s.walk(north, 20)
	s.GiveUp(assets.Bread, false)
	s.wait(2)
	left := s.Pos()
	require.NoError(t, s.World.Close())

	s = sit(t, saves)
	assert.Equal(t, left, s.Pos())
	assert.Empty(t, s.Bag())
	item, live := s.World.Item(bread)
	require.True(t, live)
	assert.Equal(t, house, play.Indoors(item))
}

func TestChestPaysForATrade(t *testing.T) {
	s := sit(t, nil)
	chest := s.use(assets.Chest)
	s.TakeAll()
	s.wait(3)
	coins, apples := s.Count(assets.Coin), s.Count(assets.Apple)
	require.Greater(t, coins, 2)
	require.Empty(t, play.Stacks(chest))
	s.GiveUp(assets.Coin, false)
	s.wait(3)
	require.Len(t, play.Stacks(chest), 1)

	s.use(assets.Merchant)
	s.Acquire(assets.Apple, false)
	s.wait(3)
	assert.Equal(t, coins-3, s.Count(assets.Coin))
	assert.Equal(t, apples+1, s.Count(assets.Apple))
	s.GiveUp(assets.Coin, true)
	s.wait(3)
	assert.Equal(t, coins-3, s.Count(assets.Coin), "a refused sale gives the goods back")
	assert.True(t, s.notices.List[len(s.notices.List)-1].Trouble)
}

func TestTradeOutlastsAJumpButNotAWalk(t *testing.T) {
	s := sit(t, nil)
	trading := func(merchant world.Item) bool {
		trader, _ := world.Get[assets.Trader](merchant)
		return trader.Trading()
	}
	merchant := s.use(assets.Merchant)
	s.walk(south, 30)
	assert.False(t, trading(merchant))

	s.use(assets.Merchant)
	s.Jump(s.Pos().Add(30_000, 0), "far away")
	s.wait(200)
	s.walk(south, 5)
	assert.True(t, trading(merchant))
	s.Leave()
	s.wait(200)
	assert.False(t, merchant.Live())
}

func TestRideCanBeHaltedAndArrives(t *testing.T) {
	s := sit(t, nil)
	to := s.Pos().Add(4096, 0)
	s.Ride(to, "there")
	s.wait(20)
	s.Halt()
	halted := s.Pos()
	s.wait(5)
	require.Equal(t, halted, s.Pos())

	s.Ride(to, "there")
	for s.Journey().Riding() {
		s.walk(north, 1)
	}
	assert.Equal(t, to, s.Pos())
	assert.Equal(t, "Arrived at there", s.notices.List[0].Text)
}

func TestOnlyOneOfTwoPlayersGetsTheLoaf(t *testing.T) {
	a := sit(t, nil)
	b := join(t, a.World, a.Demo, "second")
	a.approach(assets.Bread, 8)
	b.approach(assets.Bread, 8)
	a.Use()
	b.Use()
	a.wait(3)
	assert.Equal(t, 1, a.Count(assets.Bread)+b.Count(assets.Bread))
}

func TestClockPausesStepsAndSlows(t *testing.T) {
	var clock play.Clock
	ticks := func() (n int) {
		for range 60 {
			if clock.Due() {
				n++
			}
		}
		return n
	}
	assert.Equal(t, 60, ticks())
	clock.Slow = true
	assert.Equal(t, 15, ticks())
	clock.Step()
	assert.Equal(t, 1, ticks())
	assert.Zero(t, ticks())
}

func TestFailedSaveIsShownUntilOneSucceeds(t *testing.T) {
	var n play.Notices
	full := errors.New("the disk is full")
	n.Observe([]world.Event{{Type: world.SaveFailed, Err: full}})
	for i := range 100 {
		n.Warn(fmt.Sprint(i))
	}
	assert.Len(t, n.List, 4)
	for range 1000 {
		n.Age()
	}
	assert.Empty(t, n.List)
	require.ErrorIs(t, n.SaveErr, full)
	n.Observe([]world.Event{{Type: world.Saved}})
	assert.NoError(t, n.SaveErr)
}
