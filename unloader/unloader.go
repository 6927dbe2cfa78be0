package unloader

import "github.com/hinterland/hinterland/wigroup"

// Unloader takes down one subtree. It works in rounds: a round asks every group
// that is left for consent and, if all agree, unloads the deepest of them.
type Unloader struct {
	manager       *Manager
	root          *wigroup.Group
	ended         bool
	rootUnloading bool
	wake          int // the first Step at which it works again

	// The round in progress, which may span several Steps.
	groups  []*wigroup.Group // in memory when the round began, parents first
	depth   int              // the greatest among them
	asked   int              // how many have consented
	taken   int              // how many have been passed over or taken down
	refusal *Refusal
}

// Root returns the group whose unload was requested.
func (u *Unloader) Root() *wigroup.Group { return u.root }

// Refusal returns what stopped its last round, or nil.
func (u *Unloader) Refusal() *Refusal { return u.refusal }

// Depth returns the depth that it will take down next: the greatest at which a
// group of its subtree is still in memory.
func (u *Unloader) Depth() int {
	depth := u.root.Depth()
	for g := range u.root.Subtree() {
		if !g.State().Absent() {
			depth = max(depth, g.Depth())
		}
	}
	return depth
}

func (u *Unloader) step(b Budget) {
	m := u.manager
	m.sync()
	if u.ended || u.rootUnloading || m.steps < u.wake {
		return
	}
	if len(u.groups) == 0 {
		u.beginRound(b)
	}
	if u.gatherConsent(b) && u.takeDownDeepest(b) {
		u.endRound(m.Pause)
	}
}

func (u *Unloader) beginRound(b Budget) {
	u.depth = 0
	for g := range u.root.Subtree() {
		if !g.State().Absent() {
			u.groups = append(u.groups, g)
			u.depth = max(u.depth, g.Depth())
		}
	}
	b.Spend(len(u.groups) / 8)
}

func (u *Unloader) endRound(rest int) {
	clear(u.groups)
	u.groups, u.asked, u.taken = u.groups[:0], 0, 0
	u.wake = u.manager.steps + rest + 1
}

// gatherConsent reports whether every group of the round has now agreed.
func (u *Unloader) gatherConsent(b Budget) bool {
	for u.asked < len(u.groups) {
		if !u.ask(u.groups[u.asked], b) {
			return false
		}
		u.asked++
		if u.asked < len(u.groups) && !b.Left() {
			return false
		}
	}
	u.refusal = nil
	return true
}

// takeDownDeepest reports whether the round's depth is gone. Groups begin Unloading
// one by one, as their turn comes, so that a cancel spares the rest. Each is
// asked once more first: frames may have passed since it agreed.
func (u *Unloader) takeDownDeepest(b Budget) bool {
	m := u.manager
	for ; u.taken < len(u.groups); u.taken++ {
		g := u.groups[u.taken]
		if g.Depth() != u.depth {
			continue
		}
		if len(m.evicting) > 0 || !u.ask(g, b) {
			return false
		}
		if !g.CanBeginUnloading() {
			return true // something deeper has appeared; the next round will find it
		}
		g.BeginUnloading()
		u.rootUnloading = g == u.root
		m.evicting = append(m.evicting, g)
		m.evict(b)
		if !b.Left() {
			u.taken++
			return false
		}
	}
	return len(m.evicting) == 0
}

// ask reports whether g may go. If not, it ends the round.
func (u *Unloader) ask(g *wigroup.Group, b Budget) bool {
	m := u.manager
	b.Spend(1)
	if g.State() == wigroup.Loading && u.covers(g) {
		u.refusal = &Refusal{Group: g, Reason: "it is still loading"}
		u.endRound(0)
		return false
	}
	if g.State() == wigroup.PreparingToUnload && u.covers(g) {
		if refusal := m.items.Consent(g, b); refusal != nil {
			u.refusal = refusal
			u.endRound(m.Retry)
			return false
		}
		// Preparing runs the game's code, which may have taken a hold.
		if g.State() == wigroup.PreparingToUnload && u.covers(g) {
			return true
		}
	}
	u.refusal = nil
	u.endRound(0)
	return false
}

func (u *Unloader) covers(g *wigroup.Group) bool {
	return needsUnloader(u.root) && g.Within(u.root)
}
