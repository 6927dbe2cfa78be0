package world

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/codec"
	"github.com/hinterland/hinterland/internal/journal"
	"github.com/hinterland/hinterland/internal/record"
	"github.com/hinterland/hinterland/internal/tilemap"
	"github.com/hinterland/hinterland/internal/worker"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
)

// fetch reads one group on a worker. It touches nothing that changes.
type fetch struct {
	source  Source
	profile *journal.Profile
	catalog *catalog
	request Request
	pending []journal.Delta
}

// content is a group as the Source and the profile have it between them.
type content struct {
	items    []arrival // the saved ones first
	tiles    *tilemap.Chunk
	actions  []record.Action
	warnings []error
	// failure may pass, and leaves the tiles unknown. Damage does neither.
	failure, damage error
}

// arrival is an item about to become live.
type arrival struct {
	StackItem
	flags  itemFlags
	posted bool
}

func (f *fetch) run(ctx context.Context) *content {
	c := new(content)
	saved, err := f.profile.Group(ctx, f.request.Group, f.pending)
	if err != nil {
		// Without the profile, an authored item could be one that it has moved elsewhere.
		c.failure = err
		return c
	}
	var authored Content
	c.failure = worker.Guard(func() (err error) {
		authored, err = f.source.Load(ctx, f.request)
		return err
	})
	c.items, c.actions = make([]arrival, 0, len(saved.Items)+len(authored.Items)), saved.Actions
	c.addSaved(saved.Items)
	if c.failure == nil {
		c.failure = worker.Guard(func() error { return f.addAuthored(ctx, c, &saved, &authored) })
	}
	c.damage = errors.Join(c.damage, saved.Damage)
	return c
}

func (c *content) addSaved(rows []codec.Row) {
	var decoder codec.ItemDecoder
	for _, row := range rows {
		c.items = c.items[:len(c.items)+1]
		a := &c.items[len(c.items)-1]
		flags, err := decoder.Decode(row, &a.StackItem)
		if err == nil {
			err = checkStack(&a.StackItem)
		}
		if err != nil {
			c.items, c.damage = c.items[:len(c.items)-1], fmt.Errorf("%w: %w", store.ErrDamaged, err)
			continue
		}
		a.Props, a.flags, a.posted = bytes.Clone(a.Props), recorded, flags&codec.Posted != 0
		if flags&codec.Native != 0 {
			a.flags |= native
		}
	}
}

func (f *fetch) addAuthored(ctx context.Context, c *content, saved *journal.Saved, authored *Content) (err error) {
	for _, text := range authored.Warnings {
		c.warnings = append(c.warnings, errors.New(text))
	}
	specs, ids := make([]*Spec, 0, len(authored.Items)), make([]ID, 0, len(authored.Items))
	for i := range authored.Items {
		spec := &authored.Items[i]
		if err := spec.Pos.Check(); err != nil || !spec.ID.Authored() {
			c.refuse(spec, errors.Join(err, checkAuthored(spec.ID)))
		} else if f.takes(spec) {
			specs, ids = append(specs, spec), append(ids, spec.ID)
		}
	}
	untouched, err := f.profile.Untouched(ctx, saved, ids)
	if err != nil {
		return err
	}
	for i, spec := range specs {
		if untouched[i] {
			f.addSpec(c, spec)
		}
	}
	if f.request.TakesTiles() {
		c.tiles, err = tilemap.New(f.request.Bounds, authored.Tiles, saved.Tiles)
	}
	return err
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

func (f *fetch) addSpec(c *content, spec *Spec) {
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
