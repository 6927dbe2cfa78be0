package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/patch"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/find"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/load"
	"github.com/hinterland/hinterland/world/internal/mirror"
	"github.com/hinterland/hinterland/world/internal/save"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

// World is a running world. All its methods belong to one goroutine.
//
// It has little state of its own: it wires the parts in world/internal together,
// and steps them in frame.go. docs/architecture.md describes them.
type World struct {
	cfg     Config
	info    Info
	clock   live.Clock
	log     event.Log
	workers *worker.Pool
	seeded

	// Each part uses only those before it.
	catalog   *catalog.Catalog
	items     *live.Table
	ground    tiles
	scripts   *behaviour.Runner
	actions   *behaviour.Actions
	authority authority.Authority
	saver     *save.Saver
	loader    *load.Loader
	mirrors   *mirror.Mirrors
	finder    *find.Finder
	far       far

	viewers viewers
	frame   frame
}

// seeded is what follows from Config.Seed.
type seeded struct {
	rand   *rand.Rand
	minter worlditem.Minter
}

// Open starts a world. It blocks while it reads the profile's header and the
// shared group, and while it carries the profile over to content that has been patched.
// Alone, it writes nothing, unless that patch is large. In co-op it also waits to join
// the session, and a host starts a branch of its profile.
func Open(cfg Config) (*World, error) {
	ctx := context.Background()
	w, saved, err := openProfile(ctx, cfg)
	if err != nil {
		return nil, err
	}
	for _, note := range saved.notes {
		if note.Unplaced {
			w.log.Warn(errors.New(note.String()))
		}
	}
	for _, text := range w.info.Warnings {
		w.log.Warn(errors.New(text))
	}
	for _, flaw := range w.catalog.Flaws() {
		w.log.Warn(flaw)
	}
	if err := w.begin(saved); err != nil {
		w.workers.Stop()
		return nil, err
	}

	shared := w.items.EnsureRoot(wigroup.SharedKey())
	shared.Hold("the shared group is always loaded")
	if err := w.await(ctx, shared); err != nil && !errors.Is(err, store.ErrDamaged) {
		w.Abandon()
		return nil, err
	}
	w.ground.switches.Update()
	return w, nil
}

// openedProfile is a profile that has been brought up to date with the content.
type openedProfile struct {
	header record.Header
	// given is the game's own store, which is nil if the profile is not durable.
	given   store.Store
	content *patch.Content
	notes   []patch.Note
}

// openProfile returns a World that has its content and its catalog, and no other part.
func openProfile(ctx context.Context, cfg Config) (_ *World, p *openedProfile, err error) {
	w, p := new(World), &openedProfile{given: cfg.Store}
	if w.cfg, err = cfg.withDefaults(); err != nil {
		return nil, nil, fmt.Errorf("world config: %w", err)
	}
	if w.info, err = w.cfg.Source.Describe(ctx); err != nil {
		return nil, nil, err
	}
	if p.header, err = w.readHeader(ctx, journal.NewProfile(w.cfg.Store)); err != nil {
		return nil, nil, err
	}
	if w.catalog, err = newCatalog(cfg.Kinds, grid.Grid{Size: p.header.ChunkSize, Levels: p.header.Levels}); err != nil {
		return nil, nil, err
	}
	p.header.Levels = w.catalog.Grid.Levels
	if p.content, err = w.patchContent(); err != nil {
		return nil, nil, fmt.Errorf("world config: %w", err)
	}
	if p.header.Format == 0 { // it is new
		return w, p, nil
	}
	if w.cfg.Store, p.notes, err = patch.Apply(ctx, w.cfg.Store, p.header, p.content); err != nil {
		return nil, nil, fmt.Errorf("carry the profile over to the present content: %w", err)
	}
	return w, p, nil
}

// readHeader returns the header that the next commit builds on.
func (w *World) readHeader(ctx context.Context, profile *journal.Profile) (record.Header, error) {
	h, found, err := profile.Header(ctx)
	if errors.Is(err, record.ErrReplacing) || errors.Is(err, store.ErrDamaged) { // a copy from a host, or a patch, may have been cut short
		errRecover := replica.Recover(ctx, w.cfg.Store)
		h, found, err = profile.Header(ctx)
		err = errors.Join(err, errRecover)
	}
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

// begin chooses the authority. It is the only place that asks whether this is co-op.
func (w *World) begin(saved *openedProfile) error {
	w.workers = newWorkers(w.cfg)
	if w.cfg.Coop != nil {
		return w.join(w.cfg.Coop.link, saved)
	}
	header, profile := saved.header, journal.NewProfile(w.cfg.Store).WithWitness(patch.Witness(saved.content))
	if len(header.Branches) > 0 {
		header.Fork(record.BranchName(branchRandom(saved.given)))
	}
	// The commit number keeps a seeded run from minting the IDs of the one before.
	changes := new(journal.Batch)
	w.wire(authority.NewLocal(profile, w.workers, changes), changes, header, uint64(header.Commit))
	return w.far.read(context.Background(), profile)
}

// branchRandom names a solo branch. Config.Seed must not, since two copies of a profile may share
// that. A simulation, which has to replay to the byte, gives the numbers through its store.
func branchRandom(s store.Store) uint64 {
	if fenced, ok := s.(store.Fenced); ok {
		return fenced.Identity().History
	}
	if simulated, ok := s.(interface{ BranchRandom() uint64 }); ok {
		return simulated.BranchRandom()
	}
	return rand.Uint64()
}

// wire makes the parts. Changes is where they note what the next commit must hold.
func (w *World) wire(auth authority.Authority, changes *journal.Batch, header record.Header, run uint64) {
	cfg, clock, log := &w.cfg, &w.clock, &w.log
	w.clock = live.Clock{Tick: header.Tick, Rate: cfg.TickRate}
	w.rand = rand.New(rand.NewPCG(cmp.Or(cfg.Seed, rand.Uint64()), run))
	w.minter = worlditem.NewMinter(w.rand.Uint64())
	w.viewers = viewers{grid: w.catalog.Grid, distance: cfg.ViewDistance}
	w.authority = auth

	w.items = live.New(live.Config{Catalog: w.catalog, Clock: clock, Log: log, Changes: changes, AlwaysOurs: auth.AlwaysOurs, Revision: w.revision(run),
		MaxReach: w.catalog.MaxRadius() * max(cfg.ViewDistance-1, 1), Check: cfg.Check})
	w.ground.Ground = ground.New(ground.Config{Grid: w.catalog.Grid, Anywhere: w.layersAnywhere(), Changes: changes, Log: log})
	w.scripts = behaviour.NewRunner(behaviour.Config{Items: w.items, Catalog: w.catalog, Clock: clock, Log: log, Minter: &w.minter, NewCtx: w.newCtx, Post: auth.Post})
	w.actions = behaviour.NewActions(w.scripts, changes, auth)
	w.saver = save.New(save.Config{
		Items: w.items, Actions: w.actions, Authority: auth, Clock: clock, Log: log,
		Changes: changes, Header: header, Autosave: cfg.Autosave, MaxBacklog: cfg.MaxBacklog,
		OwnerDestroyed: w.scripts.DestroyContents,
		Dropped: func(d journal.Drop, outdated bool) {
			w.loader.Outdate(d.To, false)
			w.mirrors.FollowDrop(d, outdated)
			if wake, ok := record.WakeOfItem(d.To, d.Item); ok {
				w.far.Note(wake)
			}
		},
	})
	w.scripts.Keep = w.saver.Unloading
	w.loader = load.New(load.Config{
		Catalog: w.catalog, Items: w.items, Ground: w.ground.Ground, Scripts: w.scripts, Actions: w.actions, Leases: auth,
		Source: w.readSource, Viewers: &w.viewers, Clock: clock, Log: log, Workers: w.workers, Goroutines: cfg.Loaders,
		Areas: w.areas(), Changes: changes, Revision: w.revision(run),
	})
	w.mirrors = mirror.New(mirror.Config{Catalog: w.catalog, Items: w.items, Ground: w.ground.Ground, Scripts: w.scripts, Actions: w.actions, Groups: w.loader, Clock: clock, Log: log})
	w.loader.Mirrors = w.mirrors
	w.ground.edits = w.newTileEdits(changes)
	w.ground.switches = w.newSwitches(changes)
	w.actions.Errands = errands{w.ground.edits, w.ground.switches}
	w.loader.Unloaders.Pause = cfg.UnloadPause
	w.finder = find.New(find.Config{
		Source: w.findAuthored, Ask: w.saver.Search, Workers: w.workers, Findable: w.catalog.Findable(), FirstRadius: 4 * w.catalog.Grid.Size,
	})
	w.wireFar(changes)
}

// Info returns the Source's description of itself.
func (w *World) Info() Info { return w.info }

// Source returns the Source, which resolves tilesets.
func (w *World) Source() Source { return w.cfg.Source }

// Tick returns the number of ticks that the profile has seen, in all its runs: one for each Update, and those that were skipped.
func (w *World) Tick() int64 { return w.clock.Tick }

// PlayTime returns the time that those ticks stand for, at Config.TickRate.
func (w *World) PlayTime() time.Duration { return w.saver.PlayTime() }

// SetUnloadPause changes Config.UnloadPause.
func (w *World) SetUnloadPause(frames int) { w.loader.Unloaders.Pause = max(frames, 0) }

// Close saves the world as it stands, without asking consent or calling hooks,
// and stops its goroutines. If the save fails the world stays open, so that the
// game can tell the player, and try again or Abandon. A world that has stopped
// on a fatal error is closed without saving, and Close returns that error.
func (w *World) Close() error {
	if errors.Is(w.log.Err(), ErrClosed) {
		return nil
	}
	if w.items.Loans() > 0 {
		w.log.Fail(errInHook)
	}
	if w.log.Err() == nil {
		for it := range w.items.All() {
			w.items.MarkSeen(it)
		}
	}
	if w.log.Err() == nil && w.saver.Unsaved() {
		if err := w.Flush(context.Background()); err != nil && w.log.Err() == nil {
			return err
		}
	}
	err := w.log.Err()
	w.stop(err == nil)
	return err
}

// Abandon stops the world without saving, as a crash would. The profile stays at
// its last commit, or at the one in flight.
func (w *World) Abandon() { w.stop(false) }

func (w *World) stop(orderly bool) {
	if !errors.Is(w.log.Err(), ErrClosed) {
		w.authority.Close(orderly)
	}
	w.log.Close(ErrClosed)
	w.workers.Stop()
}

// Verify checks the engine's own invariants, and returns those that are broken.
// It looks at every item, and is for tests and tools, between Updates.
func (w *World) Verify() error {
	problems := []error{w.items.VerifyCounts(), w.items.VerifyNesting(), w.scripts.Verify()}
	for g := range w.items.Groups() {
		err := w.items.Verify(g, w.loader.Loading(g))
		topmost := g.Parent() == nil || !g.Parent().Leaving()
		if g.State() == wigroup.PreparingToUnload && topmost && w.loader.Unloaders.For(g.Group) == nil {
			err = errors.New("it is to unload, but has no unloader")
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("group %s: %w", g.Path(), err))
		}
	}
	return errors.Join(problems...)
}
