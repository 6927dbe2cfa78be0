package live

import (
	"bytes"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/wigroup"
)

// origin returns an item's worlditem.StackItem.Origin, which is nil while it is Untouched.
func (it *Item) origin() []byte {
	if it.is(kindsOrigin) {
		return it.kind.Origin
	}
	return it.readExtra().origin
}

// setOrigin copies an origin, unless it is the kind's, as most are.
func (it *Item) setOrigin(encoded []byte) {
	shared := bytes.Equal(encoded, it.kind.Origin)
	it.set(kindsOrigin, shared)
	if !shared && (len(encoded) > 0 || it.extra != nil) {
		it.writeExtra().origin = bytes.Clone(encoded)
	}
}

// noteOrigin records what the content gave an authored item, just before play first changes it.
func (t *Table) noteOrigin(it *Item) {
	home := it.group.HomeOfItems(t.cfg.Revision)
	home.Pos, home.Radius = it.authoredPos(), it.readExtra().radius
	o := origin.Origin{Kind: it.kind.Fingerprint, Fields: it.kind.Table.Digests(t.scriptsBeforeLoans(it)), Home: &home}
	if it.look != nil {
		o.Look = origin.LookDigests(it.look, true)
	}
	it.setOrigin(o.Encode())
}

// noteKindsLook records that the look which an item is about to make its own was its kind's.
func (t *Table) noteKindsLook(it *Item) {
	o, ok := origin.Decode(it.origin())
	if !ok {
		o.Kind = it.kind.Fingerprint
	}
	if len(o.Look) == 0 && (ok || len(it.kind.Scripts) == 0) {
		o.Look = origin.LookDigests(&it.kind.Look, false)
		it.setOrigin(o.Encode())
	}
}

// scriptsBeforeLoans returns a clean item's scripts without what a hook in progress has written.
func (t *Table) scriptsBeforeLoans(it *Item) []byte {
	for i := range t.loans.depth {
		if l := t.loans.stack.At(i); l.handle == it.handle && l.compare {
			return l.before
		}
	}
	return t.encodeScripts(it)
}

// HomeOfItems returns what the items that are authored in g remember of it.
func (g *Group) HomeOfItems(revision uint32) origin.Home { return HomeIn(g.Key(), g.Owner, revision) }

// HomeIn is HomeOfItems for any group.
func HomeIn(key wigroup.Key, owner Owner, revision uint32) origin.Home {
	if key.Class == wigroup.Chunk {
		return origin.Home{Revision: revision, Level: key.Level}
	}
	home := origin.Home{Revision: revision, Group: key, OwnerKind: owner.Kind, OwnerPos: owner.Pos}
	if len(owner.Props) > 0 {
		home.OwnerProps, _ = codec.AppendValue(nil, owner.Props) // they were decoded
	}
	return home
}

// Displace notes that the content no longer has an item in its group, so that it leaves no trace there.
func (t *Table) Displace(it *Item) {
	t.touch(it)
	it.flags &^= native
}
