package dedicated

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

const code = "a-code-for-the-tests"

// rig runs a host on a virtual clock. The network and the guests move within the host's frames.
type rig struct {
	Config
	net    *simnet.Network
	guests []*guest
	frames chan func()

	mu     sync.Mutex
	status Status
	served int
}

type guest struct {
	*session.Session
	err error
}

func (r *rig) Status(s Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = s
}

func (r *rig) now() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status
}

func (r *rig) Frame(time.Duration) {}
func (r *rig) Served(coop.Timing)  { r.served++ }

func newRig(t *testing.T) *rig {
	r := &rig{net: simnet.New(1), frames: make(chan func())}
	r.Config = Config{
		Coop: coop.Options{Session: session.Config{Transport: r.net.Listen("host"), Code: code}},
		Open: func(context.Context, func(error)) (store.Store, error) { return store.NewMemory(), nil },
		Log:  slog.New(slog.NewTextHandler(t.Output(), nil)), Monitor: r, Frame: r.step,
	}
	return r
}

func (r *rig) step(*world.World) error {
	select {
	case f := <-r.frames:
		f()
	default:
	}
	r.net.Advance(time.Second / 60)
	for _, g := range r.guests {
		for _, e := range g.Update(r.net.Now()) {
			if e.Kind == session.ModeChanged {
				g.err = e.Err
			}
		}
	}
	return nil
}

// start runs the host until the function that it returns is called.
func (r *rig) start(t *testing.T) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- run(ctx, r.Config) }()
	return func() {
		cancel()
		require.NoError(t, <-ended)
	}
}

func (r *rig) join(t *testing.T, name string, key session.Key) *guest {
	g := new(guest)
	r.frames <- func() {
		var err error
		g.Session, err = session.New(session.Config{Transport: r.net.Listen(name), Code: code, Key: key, Name: name, Version: "co-op 2 "})
		assert.NoError(t, errors.Join(err, g.Join("host")))
		r.guests = append(r.guests, g)
	}
	time.Sleep(time.Second)
	return g
}

func TestAHostKeepsToItsCapAndItsBans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, griefer := newRig(t), session.NewKey()
		r.Players, r.BanFile = 2, filepath.Join(t.TempDir(), "bans")
		require.NoError(t, os.WriteFile(r.BanFile, nil, 0o600))
		stop := r.start(t)
		ada, banned, third := r.join(t, "ada", session.NewKey()), r.join(t, "griefer", griefer), r.join(t, "third", session.NewKey())
		assert.Equal(t, 2, r.now().Players)

		require.NoError(t, os.WriteFile(r.BanFile, []byte(griefer.ID().String()), 0o600))
		time.Sleep(2 * time.Second)
		require.NoError(t, os.WriteFile(r.BanFile, []byte("a slip of the pen"), 0o600))
		time.Sleep(2 * time.Second)
		again := r.join(t, "again", griefer)
		assert.Equal(t, 1, r.now().Players)
		stop()

		assert.NoError(t, ada.err)
		assert.ErrorIs(t, third.err, session.ErrFull)
		assert.ErrorIs(t, banned.err, session.ErrKicked)
		assert.ErrorIs(t, again.err, session.ErrVetoed)
		assert.Positive(t, r.served)
		assert.False(t, r.now().Hosting)
	})
}

// failingStore is a store.Fenced that fails from a given time.
type failingStore struct {
	store.Store
	from     time.Time
	err      error
	standbys []string
}

func (s failingStore) Identity() store.Identity { return store.Identity{} }
func (s failingStore) Standbys() []string       { return s.standbys }

func (s failingStore) Err() error {
	if time.Now().Before(s.from) {
		return nil
	}
	return s.err
}

func TestAHostThatMayHaveBeenReplacedStandsBy(t *testing.T) {
	unreachable := errors.New("no route")
	for name, c := range map[string]struct {
		store failingStore
		// hosting is whether it is, 5 s and 25 s after the store fails.
		hosting [2]bool
	}{
		"fenced":                  {failingStore{err: store.ErrFenced}, [2]bool{false, false}},
		"cut off, with a standby": {failingStore{err: unreachable, standbys: []string{"other"}}, [2]bool{true, false}},
		"cut off, with none":      {failingStore{err: unreachable}, [2]bool{true, true}},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			c.store.Store, c.store.from = store.NewMemory(), time.Now().Add(time.Second)
			r.Open = func(ctx context.Context, report func(error)) (store.Store, error) {
				for ; r.now().Terms > 0 && ctx.Err() == nil; time.Sleep(time.Second) {
					report(unreachable)
				}
				return c.store, ctx.Err()
			}
			defer r.start(t)()
			for i, wait := range []time.Duration{6 * time.Second, 20 * time.Second} {
				time.Sleep(wait)
				assert.Equal(t, c.hosting[i], r.now().Hosting, name)
				assert.Error(t, r.now().Err, name)
			}
		})
	}
}

type hangingStore struct {
	store.Store
	from time.Time
}

func (s hangingStore) Commit(ctx context.Context, writes []store.Write) error {
	if time.Now().After(s.from) {
		<-ctx.Done()
	}
	return s.Store.Commit(ctx, writes)
}

func TestAStoreThatHangsIsReportedAndDoesNotPreventAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.Open = func(context.Context, func(error)) (store.Store, error) {
			return hangingStore{store.NewMemory(), time.Now().Add(time.Second)}, nil
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		time.AfterFunc(19*time.Second, func() { assert.ErrorIs(t, r.now().Err, errHung) })
		assert.ErrorIs(t, run(ctx, r.Config), errHung)
	})
}
