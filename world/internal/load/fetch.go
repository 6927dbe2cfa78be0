package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Authored is what a Source has for one group.
type Authored struct {
	Items    []*catalog.Spec
	Tiles    []tile.Patch
	Anchors  []worlditem.Pos
	Warnings []string
}

// fetch reads one group on workers, and touches nothing that changes. If the group
// must be claimed, it stops between the Source and the profile until it has a grant.
type fetch struct {
	catalog *catalog.Catalog
	finder  *finder
	spare   *arrivalPool   // may be nil
	ground  *ground.Ground // only to Pack
	quiet   bool           // its warnings will not be given, so nothing is checked for them
	key     wigroup.Key
	owner   live.Owner
	grant   authority.Grant

	asked    bool     // the Source has been
	authored Authored // without the items that do not belong in the group
	ids      []worlditem.ID

	// The group as the Source and the profile have it between them.
	items     []live.Arrival // the saved ones first
	tiles     *ground.Chunk
	actions   []record.Action
	warnings  []error
	elsewhere []savedElsewhere
	// failure may pass, and leaves the tiles unknown. Damage does neither.
	failure, damage error
}

// savedElsewhere is an item that the content has in this group, and that has never left it, but that the profile has in another.
type savedElsewhere struct {
	spec *catalog.Spec
	in   wigroup.Key
}

func (f *fetch) granted() bool { return f.grant.Read != nil }

func (l *Loader) startFetch(a *attempt) {
	if a.fetch == nil {
		a.fetch = l.newFetch(a.group.Group)
		a.group.begun = true
		a.group.BeginRead()
	}
	f := a.fetch
	l.fetching++
	l.queue.Start(func(ctx context.Context) func() {
		if !f.asked {
			f.readSource(ctx)
			worker.Yield(ctx)
		}
		if f.granted() {
			f.readSaved(ctx)
		}
		return func() { l.fetched(a) }
	})
}

func (l *Loader) newFetch(g *live.Group) *fetch {
	key := g.Key()
	if owner := l.cfg.Items.Find(key.Owner); owner != nil {
		g.Owner = owner.AsOwner()
	}
	return &fetch{catalog: l.cfg.Catalog, finder: l.finder, ground: l.cfg.Ground, spare: &l.spare, key: key, owner: g.Owner, grant: l.cfg.Leases.Fetch(key)}
}

func (l *Loader) fetched(a *attempt) {
	l.fetching--
	switch {
	case !a.current():
	case !a.fetch.granted() && a.fetch.failure == nil:
		l.claim(a)
	default:
		a.read = true
		l.ready = append(l.ready, a)
	}
}

// claim asks for a group whose authored content has been read.
func (l *Loader) claim(a *attempt) {
	key := a.group.Key()
	a.claiming = true
	l.claiming++
	claim := seam.Claim{Group: key, Authored: a.fetch.ids, Visit: key.Class == wigroup.Player && !a.group.Home}
	claim.Demand = l.cfg.Items.OwnsCarrier(a.group.Group)
	l.cfg.Leases.Claim(claim, func(grant authority.Grant) {
		if a.current() && a.claiming {
			a.claiming, a.fetch.grant = false, grant
			l.claiming--
			l.want(a)
		}
	})
}

func (f *fetch) readSource(ctx context.Context) {
	f.asked = true
	f.failure = worker.Guard(func() (err error) {
		if f.authored, err = f.finder.source(ctx, f.key, f.owner); err == nil {
			f.sift(ctx)
		}
		return err
	})
	if f.failure != nil {
		f.authored = Authored{}
		return
	}
	for _, text := range f.authored.Warnings {
		f.warnings = append(f.warnings, errors.New(text))
	}
	f.ids = make([]worlditem.ID, len(f.authored.Items))
	for i, spec := range f.authored.Items {
		f.ids[i] = spec.ID
	}
}

func (f *fetch) refuse(spec *catalog.Spec, why error) {
	f.warnings = append(f.warnings, fmt.Errorf("an item of kind %.80q from the source is left out: %w", spec.Kind, why))
}

// readSaved completes the content from the grant. If that fails the group shows
// no authored item, since any of them could be one that has moved elsewhere.
func (f *fetch) readSaved(ctx context.Context) {
	saved, err := f.grant.Read(ctx, f.ids)
	if err != nil {
		f.failure = err
		return
	}
	f.actions, f.damage = saved.Actions, saved.Damage
	f.items = f.spare.take(len(saved.Items) + len(f.ids))
	err = worker.Guard(func() error { // it may call the game's marshalers
		f.addSaved(saved.Items, &rebaser{finder: f.finder, ctx: ctx, fetch: f})
		if f.failure != nil {
			return nil
		}
		return f.addAuthored(&saved)
	})
	f.failure = cmp.Or(f.failure, err)
	f.authored, f.ids = Authored{Anchors: f.authored.Anchors}, nil
}

func (f *fetch) addSaved(rows []codec.Row, r *rebaser) {
	var decoder codec.ItemDecoder
	for _, row := range rows {
		a := f.next()
		if err := a.Decode(&decoder, row); err != nil {
			f.damage = fmt.Errorf("%w: %w", store.ErrDamaged, err)
			continue
		}
		a.Known = f.catalog.Kind(a.Kind) // to spare the world's goroutine
		if f.grant.Owned {
			r.rebase(a)
		}
		f.keep()
	}
	for i := 0; i < len(f.actions) && f.grant.Owned; i++ {
		if args, changed := catalog.ChangeItems(f.actions[i].Args, r.held); changed {
			f.actions[i].Args = args
		}
	}
}

// next returns the room after the last item, and keep adds what was put there.
func (f *fetch) next() *live.Arrival { return &f.items[:len(f.items)+1][len(f.items)] }

func (f *fetch) keep() { f.items = f.items[:len(f.items)+1] }

func (f *fetch) addAuthored(saved *authority.Saved) (err error) {
	for i, spec := range f.authored.Items {
		if saved.Untouched[i] {
			f.addSpec(spec)
		} else if in, moved := saved.Elsewhere[spec.ID]; moved {
			f.elsewhere = append(f.elsewhere, savedElsewhere{spec, in})
		}
	}
	if ground.Holds(f.key) {
		f.tiles, err = f.ground.Pack(f.key, f.authored.Tiles, saved.Tiles)
	}
	for _, layer := range f.tiles.Lacking() {
		f.warnings = append(f.warnings, fmt.Errorf("saved tile edits lie where the content has no layer %.80q; they are kept, and not shown", layer))
	}
	return err
}

func (f *fetch) addSpec(spec *catalog.Spec) {
	a := f.next()
	warnings, err := f.catalog.Build(spec, &a.StackItem)
	if err != nil {
		f.refuse(spec, err)
		return
	}
	f.warnings = append(f.warnings, warnings...)
	if most := f.catalog.MaxRadius(); a.Radius > most {
		f.warnings = append(f.warnings, fmt.Errorf("kind %q: %w; %g is used", spec.Kind, f.catalog.CheckRadius(a.Radius), most))
		a.Radius = most
	}
	a.Origin = nil // it gets one if play changes it
	*a = live.Arrival{StackItem: a.StackItem, Known: f.catalog.Kind(a.Kind), Native: true, Anchored: f.anchors(spec)}
	f.keep()
}

// arrivalPool keeps lists of arrivals, which would otherwise be most of streaming's garbage.
// Without it, loading takes 10% longer.
type arrivalPool struct{ lists sync.Pool }

// take returns an empty list with room for n.
func (p *arrivalPool) take(n int) []live.Arrival {
	if p != nil && n > 0 {
		if list, ok := p.lists.Get().(*[]live.Arrival); ok {
			// Another processor has read it. Taking it back at once, and not an item at a time, loads small groups 13% sooner.
			room := slices.Grow(*list, n)
			clear(room[:n])
			return room
		}
	}
	return paged.Make[live.Arrival](n)[:0]
}

func (p *arrivalPool) give(list []live.Arrival) {
	if cap(list) > 0 {
		p.lists.Put(new(list[:0]))
	}
}
