package inspect

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
)

// Change is a difference between two profiles, in terms of their exports.
type Change struct {
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
	// Type is that of the line, or "item". Subject tells it from its like: for an item, its ID.
	Type    string `json:"type"`
	Subject string `json:"subject,omitempty"`
	// Kind, Name and Group describe an item as it last was.
	Kind  string `json:"kind,omitempty"`
	Name  string `json:"name,omitempty"`
	Group string `json:"group,omitempty"`
	// Fields is set if it changed.
	Fields []FieldChange `json:"fields,omitempty"`
}

// FieldChange is one value that differs. Old or New is empty where there is none.
type FieldChange struct {
	Path string          `json:"path"`
	Old  json.RawMessage `json:"old,omitempty"`
	New  json.RawMessage `json:"new,omitempty"`
}

type digest [16]byte

func digestOf(b []byte) digest {
	sum := sha256.Sum256(b)
	return digest(sum[:])
}

// lineIDs gives each line of a profile an identity, even if its ID is doubled.
type lineIDs map[digest]struct{}

func (seen lineIDs) identify(l line) digest {
	id := digestOf([]byte(l.typ + " " + l.subject))
	for {
		if _, taken := seen[id]; !taken {
			seen[id] = struct{}{}
			return id
		}
		id = digestOf(id[:])
	}
}

// Diff visits what was added on the way from one profile to another, and then
// what was changed or removed. It holds only digests of what is the same.
func Diff(ctx context.Context, from, to *Profile, visit func(Change) error) error {
	each := func(p *Profile, visit func(id digest, l line, packed []byte) error) error {
		seen := make(lineIDs)
		h, err := p.headerIfAny(ctx)
		if err != nil {
			return err
		}
		if h != nil {
			h.Format = record.Version // an upgrade alone is no difference
		}
		return p.eachLine(ctx, h, func(l line) error {
			if l.typ == lineGroup { // its stamp only follows from the other lines
				return nil
			}
			return visit(seen.identify(l), l, pack.Marshal(l.object))
		})
	}
	unmatched, changed := make(map[digest]digest), make(map[digest][]byte)
	err := each(from, func(id digest, _ line, packed []byte) error {
		unmatched[id] = digestOf(packed)
		return nil
	})
	if err != nil {
		return err
	}
	err = each(to, func(id digest, l line, packed []byte) error {
		switch old, existed := unmatched[id]; {
		case !existed:
			return report(visit, l, nil, packed)
		case old == digestOf(packed):
			delete(unmatched, id)
		default:
			changed[id] = packed
		}
		return nil
	})
	if err != nil || len(unmatched) == 0 {
		return err
	}
	return each(from, func(id digest, l line, packed []byte) error {
		if _, differs := unmatched[id]; !differs {
			return nil
		}
		return report(visit, l, packed, changed[id])
	})
}

// report visits the change between two versions of a line, of which one may be nil.
func report(visit func(Change) error, l line, older, newer []byte) error {
	c := Change{Change: "changed", Type: l.typ, Subject: l.subject}
	last := newer
	switch {
	case older == nil:
		c.Change = "added"
	case newer == nil:
		c.Change, last = "removed", older
	default:
		if c.Fields = compare(nil, "", older, newer); len(c.Fields) == 0 {
			return nil // only the order of keys differs, or the state of a held item
		}
	}
	if l.typ == lineItem {
		f := fieldsOf(last)
		c.Kind, c.Name, c.Group = f.text("kind"), f.text("name"), f.text("group")
	}
	return visit(c)
}

// compare appends the differences between two encoded values, either of which may be absent.
func compare(changes []FieldChange, path string, older, newer []byte) []FieldChange {
	a, b := pack.NewReader(older), pack.NewReader(newer)
	headA, headB := a.Next(), b.Next()
	switch {
	case bytes.Equal(older, newer), path == ".changed", path == ".given": // those follow from the other values
	case headA.Kind == pack.KindMap && headB.Kind == pack.KindMap:
		olds, news := entries(&a, headA.N), entries(&b, headB.N)
		keys := slices.AppendSeq(slices.Collect(maps.Keys(olds)), maps.Keys(news))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			changes = compare(changes, path+"."+displayText([]byte(key)), olds[key], news[key])
		}
	case headA.Kind == pack.KindArray && headB.Kind == pack.KindArray:
		for i := range max(headA.N, headB.N) {
			changes = compare(changes, fmt.Sprintf("%s.%d", path, i), a.Raw(), b.Raw())
		}
	case !bytes.Equal(jsonOf(older), jsonOf(newer)): // which leaves out what a held item contains
		changes = append(changes, FieldChange{path[1:], jsonOf(older), jsonOf(newer)})
	}
	return changes
}

// entries returns a map's encoded values by their encoded keys.
func entries(r *pack.Reader, n uint64) map[string][]byte {
	m := make(map[string][]byte, n)
	for range n {
		key := string(r.Raw())
		m[key] = r.Raw()
	}
	return m
}

func jsonOf(value []byte) json.RawMessage {
	if len(value) == 0 {
		return nil
	}
	return jsonpack.Append(nil, value)
}
