package origin

import (
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Entry is a script of an item's state, or a field of a script.
type Entry struct {
	Name  string
	Value []byte
}

// Entries returns those of an encoded map with text keys. Ok is false for anything else but nothing at all.
func Entries(encoded []byte) (entries []Entry, ok bool) {
	if len(encoded) == 0 {
		return nil, true
	}
	r := pack.NewReader(encoded)
	for n := r.Map(); n > 0 && r.Err() == nil; n-- {
		entries = append(entries, Entry{string(r.Text()), r.Raw()})
	}
	if r.End() != nil {
		return nil, false
	}
	return entries, true
}

// EncodeEntries undoes Entries.
func EncodeEntries(entries []Entry) []byte {
	b := pack.Map(nil, len(entries))
	for _, e := range entries {
		b = append(pack.String(b, e.Name), e.Value...)
	}
	return b
}

// Changed names what play has changed in an item, for people: "pos", "radius", "look",
// and "script.Field". Ok is false if it has no Origin, and so all of it counts.
func Changed(s *worlditem.StackItem) (names []string, ok bool) {
	o, ok := Decode(s.Origin)
	if h := o.Home; h != nil && !h.Stands(s) {
		names = append(names, "pos")
	}
	if h := o.Home; h != nil && s.Radius != h.Radius {
		names = append(names, "radius")
	}
	if s.Look != nil && len(MergeLook(new(*s.Look), o.Look, s.Look, true, false)) < 4*len(lookParts) {
		names = append(names, "look")
	}
	scripts, _ := Entries(s.State)
	for _, script := range scripts {
		fields, _ := Entries(script.Value)
		for _, f := range fields {
			if given, _ := o.Fields.Find(Digest(script.Name, f.Name, f.Value)); !given && f.Name != codec.VersionKey {
				names = append(names, script.Name+"."+f.Name)
			}
		}
	}
	return names, ok
}
