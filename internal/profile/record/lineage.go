package record

import (
	"fmt"
	"slices"
)

// maxBranches bounds each of a Header's lists of branches.
const maxBranches = 64

// Branch is a run of commits by one writer. Copies of a profile can go their own
// ways, so each new writer of one that has been shared starts a branch.
type Branch struct {
	// Name is random.
	Name string
	// Commit and Tick are where the profile left it. Those of the last branch are the Header's.
	Commit, Tick int64
}

// BranchName makes a name of a random number.
func BranchName(random uint64) string { return fmt.Sprintf("%016x", random) }

// Fork starts a branch.
func (h *Header) Fork(name string) {
	h.Branches = append(h.lineage(), Branch{Name: name})
	if len(h.Branches) > maxBranches {
		h.Branches = slices.Delete(h.Branches, 1, 2) // the first says which profiles are related
	}
}

// NoteMerged records that the profile has taken in another's changes.
func (h *Header) NoteMerged(other Header) {
	h.Merged = append(slices.Clone(h.Merged[max(len(h.Merged)-maxBranches+1, 0):]), other.head())
}

// lineage returns a copy of Branches with the last one's end filled in.
func (h *Header) lineage() []Branch {
	branches := slices.Clone(h.Branches)
	if n := len(branches); n > 0 {
		branches[n-1] = h.head()
	}
	return branches
}

func (h *Header) head() Branch { return Branch{h.Branches[len(h.Branches)-1].Name, h.Commit, h.Tick} }

// Related reports whether two profiles began as one.
func (h *Header) Related(other Header) bool {
	return len(h.Branches) > 0 && len(other.Branches) > 0 && h.Branches[0].Name == other.Branches[0].Name
}

// Lacks reports whether a related profile has commits that h has not had, and if
// so the tick at which they parted.
func (h *Header) Lacks(other Header) (forkTick int64, lacks bool) {
	if !h.Related(other) {
		return 0, false
	}
	ours, head := slices.Concat(h.lineage(), h.Merged), other.head()
	if slices.ContainsFunc(ours, func(b Branch) bool { return b.Name == head.Name && b.Commit >= head.Commit }) {
		return 0, false
	}
	for _, theirs := range other.lineage() {
		for _, b := range ours {
			if b.Name == theirs.Name {
				forkTick = min(b.Tick, theirs.Tick)
			}
		}
	}
	return forkTick, true
}
