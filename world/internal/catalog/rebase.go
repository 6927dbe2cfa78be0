package catalog

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// describeDefaults gives a declared kind its fingerprint, and the Origin of its spawned items.
func (k *Kind) describeDefaults() {
	defaults := k.Table.Given(nil, nil)
	k.renamesScripts = k.Table.HasFormerNames()
	k.Fingerprint = origin.Digest("kind", k.Name, codec.AppendLook(defaults, &k.Look))
	if o := (origin.Origin{Kind: k.Fingerprint, Fields: k.Table.Digests(defaults)}); len(k.Scripts) > 0 {
		k.Origin = o.Encode()
	}
}

// Outdated reports whether an item was saved with another name or other defaults than its kind now has.
func (k *Kind) Outdated(s *worlditem.StackItem) bool {
	if len(s.Origin) < 4 {
		return s.Kind != k.Name || k.renamesScripts || len(s.State) == 0 && len(k.Scripts) > 0
	}
	return binary.BigEndian.Uint32(s.Origin) != k.Fingerprint
}

// Authored is an item as the content now has it.
type Authored struct {
	Spec *Spec
	Home origin.Home // all but its Pos and Radius
}

// Rebase gives a saved item whatever play has not changed of it from its kind, and from
// the content unless that is nil. Where is the group that it stands in, or zero if it is held.
// It leaves the items within it as they are, and reports whether it goes where the content has it.
func (c *Catalog) Rebase(s *worlditem.StackItem, where wigroup.Key, content *Authored) (atHome bool) {
	o, _ := origin.Decode(s.Origin)
	var given worlditem.StackItem
	known := content != nil && o.Home != nil
	if known {
		_, err := c.Build(content.Spec, &given)
		known = err == nil
	}
	if known {
		atHome = o.Home.Stands(s) && o.Home.Is(where)
		if where.IsZero() || condition.Freed(s.Props) {
			given.Props = condition.Free(given.Props)
		}
		c.followContent(s, &o, atHome, &given, content.Home)
	}
	k := c.Kind(s.Kind)
	if k == nil {
		k = &Kind{Name: s.Kind}
	}
	rename(s, k)
	followLook(s, &o, k, given.Look, known)
	switch {
	case !k.Declared:
		o.Kind = 0
	case len(s.Origin) == 0 && len(s.State) > 0:
		s.State = renameScripts(s.State, k)
		return false // all of it is play's, and stays so
	default:
		o.Kind = k.Fingerprint
		s.State, o.Fields = k.Table.Rebase(s.State, o.Fields, k.Table.Given(given.State, s.Props), known)
	}
	s.Origin = o.Encode()
	return atHome
}

// followContent takes all but the look and the scripts from an item as it is now authored.
func (c *Catalog) followContent(s *worlditem.StackItem, o *origin.Origin, atHome bool, given *worlditem.StackItem, home origin.Home) {
	home.Pos, home.Radius = given.Pos, min(given.Radius, c.MaxRadius())
	if atHome {
		home.Put(s)
	}
	if s.Radius == o.Home.Radius {
		s.Radius = home.Radius
	}
	if s.Name.Base != given.Name.Base {
		s.Name = given.Name
	}
	s.Kind, s.Props, o.Home = given.Kind, given.Props, &home
}

func rename(s *worlditem.StackItem, k *Kind) {
	if s.Kind != k.Name && s.Name.Base == s.Kind {
		s.Name.Base = k.Name
	}
	s.Kind = k.Name
	if k.renamesScripts {
		s.Timers = slices.Clone(s.Timers)
		for i := range s.Timers {
			s.Timers[i].Script = k.Table.Current(s.Timers[i].Script)
		}
	}
}

func renameScripts(saved []byte, k *Kind) []byte {
	scripts, ok := origin.Entries(saved)
	if !ok {
		return saved
	}
	for i, script := range scripts {
		name := k.Table.Current(script.Name)
		if !slices.ContainsFunc(scripts, func(other origin.Entry) bool { return other.Name == name }) {
			scripts[i].Name = name
		}
	}
	return origin.EncodeEntries(scripts)
}

// followLook updates an item's look. Authored is nil if the content gives it none, or is not known.
func followLook(s *worlditem.StackItem, o *origin.Origin, k *Kind, authored *worlditem.Look, known bool) {
	if len(o.Look) == 0 {
		if known && s.Look == nil && authored != nil {
			s.Look, o.Look = authored, origin.LookDigests(authored, true)
		}
		return
	}
	if !k.Declared && authored == nil && (!known || s.Look == nil) {
		return // what it would be given is not known
	}
	look := *cmp.Or(s.Look, &k.Look)
	o.Look = origin.MergeLook(&look, o.Look, cmp.Or(authored, &k.Look), known, authored != nil)
	s.Look = nil
	if look != k.Look {
		s.Look = &look
	}
}

// RebaseHeld is Rebase from the kinds alone, for an item and all that it holds, where they are outdated.
func (c *Catalog) RebaseHeld(s *worlditem.StackItem) {
	c.EachHeld(s, func(s *worlditem.StackItem) bool {
		k := c.Kind(s.Kind)
		if k == nil || !k.Outdated(s) {
			return false
		}
		c.Rebase(s, wigroup.Key{}, nil)
		return true
	})
}

// EachHeld passes an item, and then each that it holds at any depth, to a function that
// reports whether it has changed it. It reports whether any has changed.
func (c *Catalog) EachHeld(s *worlditem.StackItem, change func(*worlditem.StackItem) bool) bool {
	changed := change(s)
	if state, ok := ChangeItems(s.State, func(held *worlditem.StackItem) bool { return c.EachHeld(held, change) }); ok {
		s.State, changed = state, true
	}
	return changed
}

// ChangeItems passes the outermost items among some values to a function that reports
// whether it has changed one. If any has changed, it returns the new values.
func ChangeItems(values []byte, change func(*worlditem.StackItem) bool) (_ []byte, changed bool) {
	if !codec.MayHoldItem(values) {
		return nil, false
	}
	var decoder codec.ItemDecoder
	out, err := codec.Rewrite(nil, values, func(row codec.Row) codec.Row {
		var held worlditem.StackItem
		if _, err := decoder.Decode(row, &held); err != nil || !change(&held) {
			return row
		}
		changed = true
		return codec.AppendItem(nil, &held, 0)
	})
	return out, changed && err == nil
}
