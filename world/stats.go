package world

import "time"

// Stats is a world's size now, and its totals since Open.
type Stats struct {
	// Items and Groups are in memory; Ticking items are Active and have a Tick.
	Items, Ticking, Groups int
	// Loading groups are waiting to be read, or being read or admitted.
	Loading int
	// Backlog is the bytes of changes that wait for the store.
	Backlog int

	GroupsLoaded, GroupsUnloaded int
	// LateGroups are chunks that came into a viewer's sight before they had
	// loaded, other than just after it was added or moved in one leap.
	LateGroups int
	// UnloadsCancelled were called off; UnloadersMerged were taken over from above.
	UnloadsCancelled, UnloadersMerged int
	Commits                           int

	// Wakes have fired here, and JourneysEnded have reached their ends here.
	Wakes, JourneysEnded int
	// Travellers counts the items that are on journeys out of sight. In co-op the host has them all.
	Travellers int

	// Frame is the cost of the last Update or Stream, and Budget what it aims for.
	Frame  FrameCost
	Budget time.Duration
}

// FrameCost is the time that one frame took, and its main parts.
type FrameCost struct {
	Total time.Duration
	// Scripts is actions, timers and ticks.
	Scripts time.Duration
	// States is keeping ActiveStates true, with their hooks.
	States time.Duration
	// Streaming is loading, unloading and saving, with their hooks.
	Streaming time.Duration
}

// Stats returns the figures as they stand.
func (w *World) Stats() Stats {
	loads, unloads := w.loader.Counts(), w.loader.Unloaders.Counts()
	return Stats{
		Items: w.items.Len() - w.items.Dormant(), Ticking: w.scripts.Ticking(), Groups: w.items.Tree().Len(), Loading: w.loader.Pending(), Backlog: w.saver.Backlog(),
		GroupsLoaded: loads.Loaded, GroupsUnloaded: loads.Unloaded, LateGroups: loads.Late,
		UnloadsCancelled: unloads.Cancelled, UnloadersMerged: unloads.Merged, Commits: w.saver.Commits(),
		Wakes: w.scripts.Counts().Wakes, JourneysEnded: w.scripts.Counts().Arrivals, Travellers: w.far.road.Len(),
		Frame: w.frame.cost, Budget: w.cfg.Budget,
	}
}
