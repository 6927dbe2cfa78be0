package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/unloader"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/idmap"
	"github.com/hinterland/hinterland/world/internal/proximity"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

// World is a running world. All its methods belong to one goroutine.
type World struct {
	cfg     Config
	info    Info
	catalog *catalog
	profile *journal.Profile
	crew    *worker.Pool
	coop    *shared // nil in solo play
	fatal   error   // once set, nothing changes and nothing more is saved

	tick     int64
	frame    int64 // counts Update and Stream
	movingIn int64 // the tick that a move made now belongs to
	rand     *rand.Rand
	minter   worlditem.Minter

	items      paged.Array[item]
	slots      paged.Slots
	byID       *idmap.Map
	undeclared map[string]*kind
	nearby     *proximity.Index
	newcomers  []newcomer
	tickers    []Handle // the Active items that have a Tick
	alarms     alarms
	actions    []action

	loans       paged.Array[loan]
	lent        uint32 // loans in progress
	mirrorLoans int    // those of them that are of mirrors
	freedRows   []freedRow
	checksums   map[Handle]uint64 // with Config.Check

	tree      wigroup.Tree
	groups    map[GroupKey]*group
	children  map[ID][]*group
	adopters  []Handle // items that could not yet take their groups along
	unloaders *unloader.Manager
	loader    loader
	saver     saver
	revision  uint64  // of the tiles that changed last
	overhang  float64 // how far any tile has reached beyond its chunk

	viewers      []*Viewer
	eyes         []Pos // the viewers, and where they are jumping to
	viewDistance float64

	events, published eventLog
	spelt             []Event // the published ones in full, once they have been asked for
	moving, moved     []Handle
	frames            uint32 // how often they have been published
	warned            map[string]bool
	stats             Stats

	// Room to work in, kept from frame to frame.
	budget, share budget.Meter
	pacer         budget.Pacer
	scratch       []byte
	handles       []Handle
	found         [][]found
}

// Open starts a world. It blocks while it reads the profile's header and the
// shared group. Alone, it writes nothing. In co-op it also waits to join the
// session, and a host starts a branch of its profile.
func Open(cfg Config) (*World, error) {
	durable := cfg.Store != nil
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, fmt.Errorf("world config: %w", err)
	}
	ctx := context.Background()
	w := &World{
		cfg: cfg, profile: journal.NewProfile(cfg.Store), viewDistance: cfg.ViewDistance,
		undeclared: make(map[string]*kind), warned: make(map[string]bool),
		groups: make(map[GroupKey]*group), children: make(map[ID][]*group),
	}
	if w.info, err = cfg.Source.Describe(ctx); err != nil {
		return nil, err
	}
	header, err := w.readHeader(ctx)
	if err != nil {
		return nil, err
	}
	if w.catalog, err = newCatalog(cfg.Kinds, grid.Grid{Size: header.ChunkSize, Levels: header.Levels}); err != nil {
		return nil, err
	}
	header.Levels = w.catalog.grid.Levels
	w.begin(header)
	if cfg.Coop != nil {
		if err := w.attach(cfg.Coop.link, durable); err != nil {
			w.crew.Stop()
			return nil, err
		}
	}

	shared, _ := w.ensure(wigroup.SharedKey()) // its key is sound
	shared.Hold("the shared group is always loaded")
	if err := w.await(ctx, shared); err != nil && !errors.Is(err, store.ErrDamaged) {
		w.Abandon()
		return nil, err
	}
	return w, nil
}

// readHeader returns the header that the next commit builds on.
func (w *World) readHeader(ctx context.Context) (record.Header, error) {
	if err := (grid.Grid{Size: w.cfg.ChunkSize, Levels: w.cfg.Levels}).Check(); err != nil {
		return record.Header{}, fmt.Errorf("world config: %w", err)
	}
	h, found, err := w.profile.Header(ctx)
	switch {
	case err != nil:
		return h, fmt.Errorf("read the profile: %w", err)
	case !found:
		h.ChunkSize = w.cfg.ChunkSize
	case h.World != w.info.ID:
		return h, fmt.Errorf("%w: it was played on %s, and this is %s", ErrOtherWorld, worldName(h.Title, h.World), worldName(w.info.Title, w.info.ID))
	}
	h.World, h.Title, h.Levels = w.info.ID, w.info.Title, max(h.Levels, w.cfg.Levels)
	if err := (grid.Grid{Size: h.ChunkSize, Levels: h.Levels}).Check(); err != nil {
		return h, fmt.Errorf("read the profile: %w: %w", store.ErrDamaged, err)
	}
	return h, nil
}

func worldName(title, id string) string {
	if title == "" {
		return fmt.Sprintf("%.80q", id)
	}
	return fmt.Sprintf("%.80q (%.80q)", title, id)
}

func (w *World) begin(header record.Header) {
	w.tick, w.movingIn = header.Tick, header.Tick+1
	// The commit number keeps a seeded run from minting the IDs of the one before.
	run := uint64(header.Commit)
	if w.cfg.Coop != nil {
		run = w.cfg.Coop.link.Random()
	} else if len(header.Branches) > 0 {
		header.Fork(record.BranchName(rand.Uint64()))
	}
	w.rand = rand.New(rand.NewPCG(cmp.Or(w.cfg.Seed, rand.Uint64()), run))
	w.minter = worlditem.NewMinter(w.rand.Uint64())
	w.byID = idmap.New(func(slot uint32) ID { return w.items.At(slot).id })
	w.nearby = proximity.New(header.ChunkSize / 4)
	if w.cfg.Check {
		w.checksums = make(map[Handle]uint64)
	}

	w.tree.Observe(w.groupChanged)
	w.unloaders = unloader.NewManager(&w.tree, evictor{w})
	w.unloaders.Pause, w.unloaders.Retry = w.cfg.UnloadPause, consentRetry

	w.crew = worker.NewPool(w.cfg.Synchronous)
	w.loader.queue, w.loader.room = w.crew.Queue(w.cfg.Loaders, maxLoads), minLoads
	w.saver = saver{queue: w.crew.Queue(1, 1), epoch: 1, open: new(journal.Batch), header: header}
	for _, text := range w.info.Warnings {
		w.warn(errors.New(text))
	}
}

// Info returns the Source's description of itself.
func (w *World) Info() Info { return w.info }

// Source returns the Source, which resolves tilesets.
func (w *World) Source() Source { return w.cfg.Source }

// Tick returns the number of Updates that the profile has seen, in all its runs.
func (w *World) Tick() int64 { return w.tick }

// PlayTime returns the time that those ticks stand for, at Config.TickRate.
func (w *World) PlayTime() time.Duration {
	h := w.saver.header
	return h.PlayTime + time.Duration(w.tick-h.Tick)*time.Second/time.Duration(w.cfg.TickRate)
}

// frozen returns why nothing may change just now, or nil.
func (w *World) frozen() error {
	if w.fatal == nil && w.mirrorLoans > 0 {
		return ErrMirror
	}
	return w.fatal
}

// fail stops the world for good.
func (w *World) fail(err error) {
	if w.fatal == nil {
		w.fatal = err
	}
}

// Close saves the world as it stands, without asking consent or calling hooks,
// and stops its goroutines. If the save fails the world stays open, so that the
// game can tell the player, and try again or Abandon. A world that has stopped
// on a fatal error is closed without saving, and Close returns that error.
func (w *World) Close() error {
	if errors.Is(w.fatal, ErrClosed) {
		return nil
	}
	if w.lent > 0 {
		w.fail(errInHook)
	}
	if w.fatal == nil {
		w.noteLastSeen()
		if w.unsaved() || w.tick != w.saver.header.Tick {
			if err := w.Flush(context.Background()); err != nil && w.fatal == nil {
				return err
			}
		}
	}
	err := w.fatal
	w.stop(err == nil)
	return err
}

// noteLastSeen has the items that ask how long they were away saved with this tick.
func (w *World) noteLastSeen() {
	for slot := range w.slots.Limit() {
		if it := w.items.At(slot); it.group != nil && it.kind.hooks&onReturn != 0 && !it.is(mirror) {
			w.touch(it)
		}
	}
}

// Abandon stops the world without saving, as a crash would. The profile stays at
// its last commit, or at the one in flight.
func (w *World) Abandon() { w.stop(false) }

func (w *World) stop(orderly bool) {
	if w.coop != nil && !errors.Is(w.fatal, ErrClosed) {
		w.coop.link.Close(orderly)
	}
	w.fatal = ErrClosed
	w.crew.Stop()
}
