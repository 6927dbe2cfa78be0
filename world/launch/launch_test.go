package launch

import (
	"context"
	"errors"
	"flag"
	"net/http/httptest"
	"runtime"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/rendezvous"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/page"
)

var config = world.Config{Kinds: []world.Kind{{Name: "Hero"}}}

func options(t *testing.T) Options {
	return Options{Saves: slots.Folder{Game: "test", Dir: t.TempDir()}, Avatar: world.Spec{Kind: "Hero"}}
}

func open(t *testing.T, o Options) *Game {
	t.Helper()
	g, err := Open(t.Context(), config, o)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, g.Abandon()) })
	return g
}

// whileRunning calls play, while another game's frames run.
func whileRunning(t *testing.T, other *Game, play func()) {
	ctx, stop := context.WithCancel(t.Context())
	frames := page.Go(func() (_ struct{}, err error) {
		for ; err == nil && ctx.Err() == nil; time.Sleep(time.Second / 60) {
			err = other.World.Update()
		}
		return struct{}{}, err
	})
	defer func() {
		stop()
		_, err := frames.Result()
		assert.NoError(t, err)
	}()
	play()
}

func TestANameHasTheSameAvatarAloneAsHostAndAsGuest(t *testing.T) {
	server, err := rendezvous.New(rendezvous.Config{})
	require.NoError(t, err)
	defer server.Close()
	web := httptest.NewServer(server)
	defer web.Close()

	for name, meetAt := range map[string]string{"UDP": "127.0.0.1:0", "rendezvous": web.URL} {
		t.Run(name, func(t *testing.T) {
			ada := options(t)
			ada.Player = "Ada / Who?"
			alone := open(t, ada)
			assert.Nil(t, alone.Peer)
			require.NoError(t, alone.Me.MoveTo(world.Pos{X: 40}))
			require.NoError(t, alone.Close())

			hosting := ada
			hosting.Player, hosting.Host = "", meetAt
			host := open(t, hosting)
			assert.Zero(t, host.Me.Pos())
			ada.Join, ada.Code, ada.Slot = meetAt, host.Code, "copy"
			if endpoint, ok := host.held[1].(*quic.Endpoint); ok {
				ada.Join = endpoint.Addr()
			}
			whileRunning(t, host, func() {
				guest := open(t, ada)
				assert.Equal(t, world.Pos{X: 40}, guest.Me.Pos())

				twin := options(t)
				twin.Player, twin.Join, twin.Code = ada.Player, ada.Join, ada.Code
				whileRunning(t, guest, func() {
					_, err := Open(t.Context(), config, twin)
					assert.ErrorIs(t, err, world.ErrPlayerTaken)
				})

				require.NoError(t, guest.Me.MoveTo(world.Pos{X: 70}))
				require.NoError(t, guest.Close())
			})
			require.NoError(t, host.Close())

			hosting.Player = ada.Player
			assert.Equal(t, world.Pos{X: 70}, open(t, hosting).Me.Pos())
		})
	}
}

func TestAnOpenThatFailsSaysWhyAndLetsGoOfTheSlot(t *testing.T) {
	server, err := rendezvous.New(rendezvous.Config{})
	require.NoError(t, err)
	defer server.Close()
	web := httptest.NewServer(server)
	defer web.Close()

	for want, args := range map[string][]string{
		"not both":                  {"-host", "127.0.0.1:0", "-join", "127.0.0.1:1"},
		"the host's code":           {"-join", web.URL, "-player", "Ada"},
		"a player's name":           {"-join", web.URL, "-code", "our-long-secret"},
		"missing port":              {"-host", "127.0.0.1"},
		webrtc.ErrRoomEmpty.Error(): {"-join", web.URL, "-code", "our-long-secret", "-player", "Ada", "-slot", "default"},
	} {
		solo := options(t)
		o, flags := solo, flag.NewFlagSet("game", flag.ContinueOnError)
		o.AddFlags(flags)
		require.NoError(t, flags.Parse(args))
		_, err := Open(t.Context(), config, o)
		assert.ErrorContains(t, err, want)
		require.NoError(t, open(t, solo).Close())
	}
}

type fullDisk struct {
	store.Store
	full bool
}

func (d *fullDisk) Commit(ctx context.Context, writes []store.Write) error {
	if d.full {
		return store.ErrFull
	}
	return d.Store.Commit(ctx, writes)
}

func TestACloseThatCannotSaveCanBeTriedAgain(t *testing.T) {
	disk, cfg := &fullDisk{Store: store.NewMemory()}, config
	cfg.Store, cfg.Synchronous = disk, true
	g, err := Open(t.Context(), cfg, options(t))
	require.NoError(t, err)
	require.NoError(t, g.Me.MoveTo(world.Pos{X: 40}))
	disk.full = true
	require.ErrorIs(t, g.Close(), store.ErrFull)
	disk.full = false
	require.NoError(t, g.Close())

	g, err = Open(t.Context(), cfg, options(t))
	require.NoError(t, err)
	assert.Equal(t, world.Pos{X: 40}, g.Me.Pos())
	require.NoError(t, g.Close())
}

// walker takes ten steps, and then ends the game with an error.
type walker struct {
	*Game
	end     error
	reacted int
}

func (s *walker) Input() error {
	if s.reacted == 10 {
		return s.end
	}
	return s.Me.MoveTo(s.Me.Pos().Add(1, 0))
}

func (s *walker) React() error {
	s.reacted++
	return nil
}

func (*walker) Draw(*ebiten.Image)         {}
func (*walker) Layout(int, int) (w, h int) { return 320, 200 }

func loopWithNoWindow(g ebiten.Game) (err error) {
	for ; err == nil; runtime.Gosched() {
		err = g.Update()
	}
	return err
}

func TestRunSavesWhatWasPlayedEvenIfTheSceneFails(t *testing.T) {
	o, broken := options(t), errors.New("the scene broke")
	begin := func(g *Game) (Scene, error) { return &walker{Game: g, end: broken}, nil }
	require.ErrorIs(t, run(config, o, begin, loopWithNoWindow), broken)

	g := open(t, o)
	assert.Equal(t, world.Pos{X: 10}, g.Me.Pos())
	assert.EqualValues(t, 10, g.World.Tick())
	assert.ErrorIs(t, run(config, o, begin, loopWithNoWindow), store.ErrLocked)
}
