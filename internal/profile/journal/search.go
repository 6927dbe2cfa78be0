package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Search asks where a profile has the items of one kind.
type Search struct {
	// Names are the kind's name and its former ones. Findable has those of every kind that may be searched for.
	Names, Findable []string
	// The Most nearest to Near are wanted, of those that are in the Area at the Tick.
	Near worlditem.Pos
	Area worlditem.Rect
	Most int
	Tick int64
	// Authored are items of the Source that may count too.
	Authored []worlditem.ID
	// Layers are the content layers that are on. The items that those hide do not count.
	Layers []string
}

// Hits answers a Search.
type Hits struct {
	Saved []Hit
	// Fates has that of each of the Authored items, which is 0 if it is untouched. One in a container counts as Consumed.
	Fates []record.Fate
}

// Hit is an item, and where it stands.
type Hit struct {
	ID   worlditem.ID
	Name worlditem.Name
	Pos  worlditem.Pos
}

// Nearest sorts hits by their distance from a point, and returns the first few.
func Nearest(hits []Hit, to worlditem.Pos, most int) []Hit {
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(a.Pos.Dist(to), b.Pos.Dist(to)), a.ID.Compare(b.ID)) })
	return hits[:max(min(len(hits), most), 0)]
}

// directory has the saved items of the findable kinds. It is not stored, so that nothing can make
// it disagree with the records. The first search reads them all, and later ones only those written since.
type directory struct {
	mu     sync.Mutex
	kinds  []string
	groups map[wigroup.Key][]listing // nil until the first search
	stale  map[wigroup.Key]bool
	damage map[wigroup.Key]error

	// written has the groups that commits have changed since the last search began. It has a
	// lock of its own, so that no commit waits for a search.
	writtenMu sync.Mutex
	written   map[wigroup.Key]bool // nil until the first search
}

type listing struct {
	Hit
	kind    string
	when    string // its content layers
	journey *worlditem.Journey
	seat    *worlditem.Seat
}

// Follow tells p's searches of a commit. Call it after each that does not go through p.
func (p *Profile) Follow(writes []store.Write) {
	d := &p.directory
	d.writtenMu.Lock()
	defer d.writtenMu.Unlock()
	for i := 0; i < len(writes) && d.written != nil; i++ {
		key := writes[i].Key
		if strings.HasPrefix(key, record.GroupPrefix) || strings.HasPrefix(key, record.OverflowPrefix) {
			if group, ok := record.GroupOf(key); ok {
				d.written[group] = true
			}
		}
	}
}

func (d *directory) takeWritten() (written map[wigroup.Key]bool) {
	d.writtenMu.Lock()
	defer d.writtenMu.Unlock()
	written, d.written = d.written, make(map[wigroup.Key]bool)
	return written
}

// list replaces what the directory has of a group.
func (d *directory) list(key wigroup.Key, rows []codec.Row, damage error, decoder *codec.ItemDecoder) {
	delete(d.groups, key)
	delete(d.damage, key)
	var s worlditem.StackItem
	for _, row := range rows {
		if _, err := decoder.Decode(row, &s); err != nil {
			damage = err
		} else if slices.Contains(d.kinds, s.Kind) {
			d.groups[key] = append(d.groups[key], listing{Hit{s.ID, s.Name, s.Pos}, s.Kind, condition.Of(s.Props), s.Journey, s.Seat})
		}
	}
	if damage != nil {
		d.damage[key] = damage
	}
}

// refresh brings the directory up to the last commit.
func (p *Profile) refresh(ctx context.Context, kinds []string) error {
	d, decoder := &p.directory, new(codec.ItemDecoder)
	written := d.takeWritten()
	if d.groups != nil && slices.Equal(d.kinds, kinds) {
		maps.Copy(d.stale, written)
	} else {
		d.kinds = kinds
		d.groups, d.stale, d.damage = make(map[wigroup.Key][]listing), make(map[wigroup.Key]bool), make(map[wigroup.Key]error)
		if err := p.listAll(ctx, decoder); err != nil {
			d.groups = nil
			return err
		}
	}
	for key := range d.stale {
		saved, err := p.Group(ctx, key, nil)
		if err != nil {
			return err
		}
		d.list(key, saved.Items, saved.Damage, decoder)
		delete(d.stale, key)
	}
	return nil
}

func (p *Profile) listAll(ctx context.Context, decoder *codec.ItemDecoder) error {
	d := &p.directory
	for _, family := range [...]string{record.GroupPrefix, record.OverflowPrefix} {
		scan := func(visit func(store.Entry) error) error { return p.store.Scan(ctx, family, visit) }
		err := record.ScanRecords(scan, func(s record.Stored) error {
			key, _ := record.GroupOf(s.Head.Key)
			if family == record.OverflowPrefix && !key.IsZero() {
				d.stale[key] = true // to be read together with its record
				return nil
			}
			whole, damage := p.framer.Assemble(s, record.Contents)
			d.list(key, whole.Items, damage, decoder)
			return nil
		})
		if errors.Is(err, store.ErrDamaged) {
			d.damage[wigroup.Key{}] = err
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Search answers as of the last commit. After damage it has both the Hits that could be read and an Err.
func (p *Profile) Search(ctx context.Context, s *Search) (f Found) {
	d := &p.directory
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := p.refresh(ctx, s.Findable); err != nil {
		return Found{Err: err}
	}
	rows, err := p.framer.ReadIndex(ctx, p.store, s.Authored...)
	if err != nil {
		return Found{Err: err}
	}
	f.Hits = new(Hits)
	for _, row := range rows {
		if row.Err != nil || !row.Holder.IsZero() {
			row.Fate, f.Err = record.Consumed, cmp.Or(f.Err, row.Err)
		}
		f.Hits.Fates = append(f.Hits.Fates, row.Fate)
	}
	f.Hits.Saved = p.nearestSaved(ctx, s)
	if len(d.damage) > 0 {
		f.Err = fmt.Errorf("%w: %d groups could not be searched in full", store.ErrDamaged, len(d.damage))
	}
	return f
}

// nearestSaved returns the items of the directory that a search wants.
func (p *Profile) nearestSaved(ctx context.Context, s *Search) []Hit {
	var hits []Hit
	within := make(map[worlditem.ID]wigroup.Key)
	carriers, on := make(map[worlditem.ID]Found), condition.Set(s.Layers)
	for key, listings := range p.directory.groups {
		for _, l := range listings {
			if !slices.Contains(s.Names, l.kind) || !on.Meets(l.when) {
				continue
			}
			l.Pos = p.whereNow(ctx, l.Pos, l.journey, l.seat, s.Tick, carriers)
			if l.Pos.Space != s.Near.Space || !s.Area.Contains(l.Pos.Vec()) {
				continue
			}
			hits = append(hits, l.Hit)
			if key.Class == wigroup.Child {
				within[l.ID] = key
			}
		}
	}
	// Owners are read from the store, so only those of the nearest are asked about.
	nearest, away := hits[:0], make(map[worlditem.ID]bool)
	for _, h := range Nearest(hits, s.Near, len(hits)) {
		if len(nearest) < s.Most && !p.putAway(ctx, within[h.ID], on, away) {
			nearest = append(nearest, h)
		}
	}
	return nearest
}

// putAway reports whether a group lies within an item that is in a container, or that the
// content layers hide. Known has the answers so far, by owner.
func (p *Profile) putAway(ctx context.Context, key wigroup.Key, on condition.On, known map[worlditem.ID]bool) bool {
	if key.Class != wigroup.Child {
		return false
	}
	away, ok := known[key.Owner]
	if !ok {
		known[key.Owner] = false // so that a cycle ends
		if owner := p.find(ctx, key.Owner); owner.Fate == record.Kept && owner.Err == nil {
			away = !owner.Holder.IsZero() || !on.Meets(condition.Of(owner.Item.Props)) || p.putAway(ctx, owner.Group, on, known)
		}
		known[key.Owner] = away
	}
	return away
}

// whereNow returns the position of an item that may be on a journey, or on a carrier. Carriers has those looked up so far.
func (p *Profile) whereNow(ctx context.Context, saved worlditem.Pos, journey *worlditem.Journey, seat *worlditem.Seat, tick int64, carriers map[worlditem.ID]Found) worlditem.Pos {
	switch {
	case journey != nil:
		return journey.At(tick)
	case seat == nil:
		return saved
	}
	c, known := carriers[seat.Carrier]
	if !known {
		carriers[seat.Carrier] = Found{} // so that a cycle ends
		c = p.find(ctx, seat.Carrier)
		c.Item.Pos = p.whereNow(ctx, c.Item.Pos, c.Item.Journey, c.Item.Seat, tick, carriers)
		carriers[seat.Carrier] = c
	}
	if c.Fate != record.Kept || c.Err != nil {
		return saved
	}
	return c.Item.Pos.Add(seat.Offset.X, seat.Offset.Y)
}
