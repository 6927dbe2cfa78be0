package main

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/pgtest"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/store/postgres"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

func TestAGuestsPlayIsSavedOnPostgres(t *testing.T) {
	const code = "a-code-for-the-tests"
	url, game := pgtest.URL("w", pgtest.Start(t).Addr), worldtest.Config(new(worldtest.Land))
	game.Synchronous = false
	t.Setenv("HINTERLAND_CODE", code)
	free, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- serve(ctx, game, url, free.LocalAddr().String(), "127.0.0.1:0") }()

	network := quic.NewClient()
	defer network.Close()
	peer, err := coop.Join(free.LocalAddr().String(), coop.Options{Session: session.Config{Transport: network, Code: code, Session: "my-game"}})
	require.NoError(t, err)
	guest := game
	guest.Coop = peer.Coop()
	w, err := world.Open(guest)
	require.NoError(t, err)
	gem, err := w.Spawn(world.Spec{Kind: "Gem"})
	require.NoError(t, err)
	id := gem.ID()
	require.NoError(t, w.Close())
	stop()
	require.NoError(t, <-ended)

	db, err := postgres.OpenReadOnly(t.Context(), url)
	require.NoError(t, err)
	defer db.Close()
	assert.Contains(t, worldtest.Saved(t, db, "Gem"), id)
}
