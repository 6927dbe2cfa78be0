// Package condition says which items and tiles the content layers show.
//
// A condition is a list of layers' names with commas between, and holds when all of those are on. A name
// with "!" before it must be off instead. The empty condition always holds.
package condition

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/pack"
)

const (
	// Property holds an item's condition, or false once play has taken the item out of its layers.
	Property = "ContentLayer"
	// MaxSize bounds a condition, and so a name.
	MaxSize = 512
)

// On is the set of layers that are on. It is replaced and never changed, so workers may read it.
type On map[string]bool

// Set returns the set of some layers.
func Set(layers []string) On {
	on := make(On, len(layers))
	for _, name := range layers {
		on[name] = true
	}
	return on
}

// Meets reports whether a condition holds.
func (on On) Meets(condition string) bool {
	for term := range strings.SplitSeq(condition, ",") {
		if name, off := parse(term); name != "" && on[name] == off {
			return false
		}
	}
	return true
}

// Names yields the layers that a condition names.
func Names(condition string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for term := range strings.SplitSeq(condition, ",") {
			if name, _ := parse(term); name != "" && !yield(name) {
				return
			}
		}
	}
}

func parse(term string) (name string, off bool) {
	name, off = strings.CutPrefix(strings.TrimSpace(term), "!")
	return strings.TrimSpace(name), off
}

// CheckName returns an error unless a condition can name a layer.
func CheckName(name string) error {
	if parsed, _ := parse(name); name == "" || parsed != name || len(name) > MaxSize || strings.ContainsAny(name, ",?") {
		return fmt.Errorf(`%.80q cannot name a content layer: a name has 1 to %d bytes and no "," or "?", and neither begins with "!" nor has a space at either end`, name, MaxSize)
	}
	return nil
}

// All returns the condition that holds when all of some do, in the one form that edits are saved under.
func All(conditions ...string) (string, error) {
	var terms []string
	for term := range strings.SplitSeq(strings.Join(conditions, ","), ",") {
		name, off := parse(term)
		if name == "" && !off {
			continue
		}
		if err := CheckName(name); err != nil {
			return "", err
		}
		if off {
			name = "!" + name
		}
		terms = append(terms, name)
	}
	slices.Sort(terms)
	all := strings.Join(slices.Compact(terms), ",")
	if len(all) > MaxSize {
		return "", fmt.Errorf("the content layers %.80q take over %d bytes", all, MaxSize)
	}
	return all, nil
}

// Of returns the condition in an item's encoded properties.
func Of(props []byte) string {
	entries, i := find(props)
	if i < 0 {
		return ""
	}
	r := pack.NewReader(entries[i].Value)
	return string(r.Text())
}

// Free returns the properties of an item that is in no layer from now on.
func Free(props []byte) []byte {
	if Of(props) == "" {
		return props
	}
	entries, i := find(props)
	entries[i].Value = pack.Bool(nil, false)
	return origin.EncodeEntries(entries)
}

// Freed reports whether properties have come from Free.
func Freed(props []byte) bool {
	entries, i := find(props)
	return i >= 0 && bytes.Equal(entries[i].Value, pack.Bool(nil, false))
}

func find(props []byte) ([]origin.Entry, int) {
	if !bytes.Contains(props, []byte(Property)) {
		return nil, -1
	}
	entries, _ := origin.Entries(props)
	return entries, slices.IndexFunc(entries, func(e origin.Entry) bool { return e.Name == Property })
}
