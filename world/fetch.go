package world

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/tilemap"
	"github.com/hinterland/hinterland/world/internal/worker"
)

// fetch reads one group on workers. It touches nothing that changes. In co-op
// it stops between the Source and the profile, until the host has granted the group.
type fetch struct {
	source  Source
	profile *journal.Profile
	catalog *catalog
	request Request
	pending []journal.Delta
	grant   *seam.Grant

	content
	authored Content
	specs    []*Spec // those of authored that belong in the group
	ids      []ID
}

// content is a group as the Source and the profile have it between them.
type content struct {
	items    []arrival // the saved ones first
	tiles    *tilemap.Chunk
	edits    []record.TileEdit
	actions  []record.Action
	warnings []error
	// failure may pass, and leaves the tiles unknown. Damage does neither.
	failure, damage error
}

// arrival is an item about to become live.
type arrival struct {
	StackItem
	kind   *kind // nil unless it is declared, and has been looked up
	flags  itemFlags
	posted bool
}

func (a *arrival) decode(decoder *codec.ItemDecoder, row codec.Row) error {
	flags, err := decoder.Decode(row, &a.StackItem)
	if err != nil {
		return err
	}
	a.Props, a.flags, a.posted = bytes.Clone(a.Props), recorded, flags&codec.Posted != 0
	if flags&codec.Native != 0 {
		a.flags |= native
	}
	return checkStack(&a.StackItem)
}

// readSource reads the authored content.
func (f *fetch) readSource(ctx context.Context) {
	f.failure = worker.Guard(func() (err error) {
		f.authored, err = f.source.Load(ctx, f.request)
		return err
	})
	if f.failure != nil {
		return
	}
	for _, text := range f.authored.Warnings {
		f.warnings = append(f.warnings, errors.New(text))
	}
	f.specs, f.ids = make([]*Spec, 0, len(f.authored.Items)), make([]ID, 0, len(f.authored.Items))
	for i := range f.authored.Items {
		spec := &f.authored.Items[i]
		if err := spec.Pos.Check(); err != nil || !spec.ID.Authored() {
			f.refuse(spec, errors.Join(err, checkAuthored(spec.ID)))
		} else if f.takes(spec) {
			f.specs, f.ids = append(f.specs, spec), append(f.ids, spec.ID)
		}
	}
}

// readProfile completes the content from the store. Without that it shows no
// authored item, since any of them could be one that has moved elsewhere.
func (f *fetch) readProfile(ctx context.Context) {
	saved, err := f.profile.Group(ctx, f.request.Group, f.pending)
	var untouched []bool
	if err == nil {
		untouched, err = f.profile.Untouched(ctx, &saved, f.ids)
	}
	if err != nil {
		f.failure = err
		return
	}
	f.damage = saved.Damage
	f.combine(&saved.Group, func(i int) bool { return untouched[i] })
}

// readGrant completes the content from what the host or the owner has sent.
func (f *fetch) readGrant() {
	saved, err := record.DecodeGroup(f.grant.Record)
	if f.damage = err; f.grant.Damage != "" {
		f.damage = remoteError(f.grant.Damage)
	}
	untouched := slices.SortedFunc(slices.Values(f.grant.Untouched), ID.Compare)
	f.combine(&saved, func(i int) bool {
		_, found := slices.BinarySearchFunc(untouched, f.ids[i], ID.Compare)
		return found
	})
}

func (f *fetch) combine(saved *record.Group, untouched func(spec int) bool) {
	f.items, f.actions, f.edits = slices.Grow(f.items, len(saved.Items)+len(f.specs)), saved.Actions, saved.Tiles
	defer f.findKinds()
	var decoder codec.ItemDecoder
	for _, row := range saved.Items {
		f.items = f.items[:len(f.items)+1]
		if err := f.items[len(f.items)-1].decode(&decoder, row); err != nil {
			f.items, f.damage = f.items[:len(f.items)-1], fmt.Errorf("%w: %w", store.ErrDamaged, err)
		}
	}
	if f.failure != nil {
		return
	}
	f.failure = worker.Guard(func() (err error) { // encoding a Spec may call the game's marshalers
		for i, spec := range f.specs {
			if untouched(i) {
				f.addSpec(spec)
			}
		}
		if f.request.TakesTiles() {
			f.tiles, err = tilemap.New(f.request.Bounds, f.authored.Tiles, saved.Tiles)
		}
		return err
	})
	f.authored, f.specs, f.ids = Content{}, nil, nil
}

// findKinds spares the world's goroutine a look-up for each item.
func (f *fetch) findKinds() {
	var recent [16]*kind
	for i := range f.items {
		a := &f.items[i]
		k := &recent[(len(a.Kind)+int(a.Kind[len(a.Kind)-1]))%len(recent)] // no kind's name is empty
		if *k == nil || (*k).name != a.Kind {
			*k = f.catalog.kinds[a.Kind]
		}
		a.kind = *k
	}
}

func checkAuthored(id ID) error {
	if !id.Authored() {
		return errors.New("its ID is not from worlditem.AuthoredID or ID.Sub")
	}
	return nil
}

func (f *fetch) takes(spec *Spec) bool {
	r := &f.request
	return r.Group.Class != wigroup.Chunk ||
		spec.Pos.Space == r.Space && r.Bounds.Contains(spec.Pos.Vec()) && r.Takes(spec.Kind, spec.Radius)
}

func (f *fetch) addSpec(spec *Spec) {
	c := &f.content
	c.items = c.items[:len(c.items)+1]
	a := &c.items[len(c.items)-1]
	unfilled, err := f.catalog.stackOf(spec, &a.StackItem)
	if err != nil {
		c.items = c.items[:len(c.items)-1]
		c.refuse(spec, err)
		return
	}
	if unfilled != nil {
		c.warnings = append(c.warnings, fmt.Errorf("kind %q: %w", spec.Kind, unfilled))
	}
	if most := f.catalog.maxRadius(); a.Radius > most {
		c.warnings = append(c.warnings, fmt.Errorf("kind %q: %w; %g is used", spec.Kind, f.catalog.checkRadius(a.Radius), most))
		a.Radius = most
	}
	a.flags, a.posted = native, false
}

func (c *content) refuse(spec *Spec, why error) {
	c.warnings = append(c.warnings, fmt.Errorf("an item of kind %.80q from the source is left out: %w", spec.Kind, why))
}
