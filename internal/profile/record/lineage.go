package record

import (
	"fmt"
	"slices"
)

// Branch is a run of commits by one writer. Copies of a profile can go their own
// ways, so each new writer of one that has been shared starts a branch.
type Branch struct {
	// Name is random.
	Name string
	// Commit and Tick are where the profile left it. Those of the last branch are the Header's.
	Commit, Tick int64
}

// Revision names a commit among all the copies of a profile. The zero Revision is some
// commit from before the profile had branches, or one up to Header.Unrecorded.
type Revision struct {
	Branch string
	Commit int64
}

// BranchName makes a name of a random number.
func BranchName(random uint64) string { return fmt.Sprintf("%016x", random) }

// Shared reports whether the profile has been played in co-op, so that it may have copies.
func (h *Header) Shared() bool { return len(h.Branches) > 0 }

// Revision returns that of the header's own commit, which is zero unless the profile is shared.
func (h *Header) Revision() Revision {
	if !h.Shared() {
		return Revision{}
	}
	return Revision{h.Branches[len(h.Branches)-1].Name, h.Commit}
}

// Fork starts a branch, unless it is the present one. All the writers of a store.Fenced give the same name.
func (h *Header) Fork(name string) {
	if !h.Shared() || h.Revision().Branch != name {
		h.Branches = append(h.lineage(), Branch{Name: name})
	}
}

// NoteMerged records that the profile has taken in all the commits that another has.
func (h *Header) NoteMerged(other Header) {
	var added []Branch
	ours := h.History()
	for _, b := range slices.Concat(other.lineage(), other.Merged) {
		if !ours.Has(Revision{b.Name, b.Commit}) {
			ours[b.Name] = b
			added = append(added, b)
		}
	}
	h.Merged = slices.DeleteFunc(slices.Concat(h.Merged, added), func(b Branch) bool { return b.Commit < ours[b.Name].Commit })
}

// lineage returns a copy of Branches with the last one's end filled in.
func (h *Header) lineage() []Branch {
	branches := slices.Clone(h.Branches)
	if n := len(branches); n > 0 {
		branches[n-1].Commit, branches[n-1].Tick = h.Commit, h.Tick
	}
	return branches
}

// History says how far a profile has each branch, by its name.
type History map[string]Branch

// History returns the commits that the profile has made or taken in.
func (h *Header) History() History {
	history := make(History, len(h.Branches)+len(h.Merged))
	for _, b := range slices.Concat(h.lineage(), h.Merged) {
		if !history.Has(Revision{b.Name, b.Commit}) {
			history[b.Name] = b
		}
	}
	return history
}

// Has reports whether a commit is part of the history. The zero Revision is part of all.
func (h History) Has(r Revision) bool {
	b, known := h[r.Branch]
	return known && b.Commit >= r.Commit || r == Revision{}
}

// Related reports whether two profiles began as one.
func (h *Header) Related(other Header) bool {
	return h.Shared() && other.Shared() && h.Branches[0].Name == other.Branches[0].Name
}

// Lacks reports whether a related profile has commits that h has not had, and if
// so the last tick that they have in common.
func (h *Header) Lacks(other Header) (forkTick int64, lacks bool) {
	ours := h.History()
	if !h.Related(other) || ours.Has(other.Revision()) {
		return 0, false
	}
	for _, theirs := range other.lineage() {
		if b, common := ours[theirs.Name]; common {
			forkTick = min(b.Tick, theirs.Tick)
		}
	}
	return forkTick, true
}
