package party_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

func config() world.Config {
	return world.Config{Store: store.NewMemory(), Kinds: assets.Kinds(), Synchronous: true, WorkBudget: 1000}
}

func TestBothPlayersKeepTheirBagsOverSplits(t *testing.T) {
	ctx := t.Context()
	p, err := party.Open(ctx, party.Options{Config: config(), Name: "Ada"})
	require.NoError(t, err)
	defer p.Abandon()
	// gain adds a coin to a bag, and returns how many that makes.
	gain := func(m party.Member) (coins int) {
		coin, err := m.World.NewStack(world.Spec{Kind: assets.Coin})
		require.NoError(t, err)
		require.NoError(t, world.Edit(m.Viewer.Avatar(), func(c *scripts.Container, _ *world.Ctx) {
			require.NoError(t, c.Add(coin))
			coins = c.Count(assets.Coin)
		}))
		return coins
	}
	for round := range 2 {
		assert.Equal(t, 2*round+1, gain(p.Me))
		require.NoError(t, p.Split(ctx))
		assert.Equal(t, 2*round+2, gain(p.Me))
		assert.Equal(t, round+1, gain(p.Companion))
		require.NoError(t, p.Unsplit(ctx))
		assert.Nil(t, p.Me.Peer)
	}
}

func TestFounderIsTheSamePlayerOnEveryCopyOfTheProfile(t *testing.T) {
	w, err := world.Open(config())
	require.NoError(t, err)
	defer w.Abandon()
	founder, guest := party.Identity{Key: session.NewKey()}, party.Identity{Key: session.NewKey()}
	require.NoError(t, founder.Claim(w))
	require.NoError(t, guest.Claim(w), "a successor claims nothing")
	for _, own := range []bool{true, false} {
		assert.Equal(t, party.Founder, founder.Player(w, own))
		assert.Equal(t, guest.Key.ID().String(), guest.Player(w, own))
	}

	moved := party.Identity{Key: session.NewKey(), New: true}
	assert.NotEqual(t, party.Founder, moved.Player(w, false))
	require.NoError(t, moved.Claim(w))
	assert.Equal(t, party.Founder, moved.Player(w, false), "a profile that was moved without its key is still its player's")
	assert.NotEqual(t, party.Founder, founder.Player(w, false))
}

func TestOnlyCoopMakesAKey(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "a.profile")
	solo, err := party.LoadIdentity(profile, false)
	require.NoError(t, err)
	assert.Zero(t, solo)
	assert.NoFileExists(t, profile+".key")
	made, err := party.LoadIdentity(profile, true)
	require.NoError(t, err)
	again, err := party.LoadIdentity(profile, false)
	require.NoError(t, err)
	assert.Equal(t, party.Identity{Key: made.Key}, again)
	assert.True(t, made.New)
}
