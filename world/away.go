package world

// SetAway has a viewer let go of the chunks around it while its player is not looking, and
// take them again afterwards. In co-op those chunks pass to whoever is still there, so that
// nobody waits on a player who has gone for tea. The avatar stays, and so does what is pinned
// or refuses to unload. A rider keeps its surroundings, since its carrier is among them.
//
// An away viewer is not Ready. The ground under its avatar unloads, so do not let that fall.
func (v *Viewer) SetAway(away bool) {
	if v.w == nil {
		return
	}
	_, rides := v.avatar.Carrier()
	if v.cover.Suspend(away && !rides) {
		v.settled = false // what it loads on returning is not late
	}
}
