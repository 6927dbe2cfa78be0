package swarm

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hinterland/hinterland/world/coop"
)

// Report is what a swarm measured. Its JSON keys are the explorer's, and must stay.
type Report struct {
	Players int     `json:"players"`
	Seconds float64 `json:"seconds"`
	// FrameRate is the bots' own. If it is well under 60, their machine is too slow, and the latencies are partly its fault.
	FrameRate float64 `json:"frame_rate"`
	Grants    Latency `json:"grants"`
	Commits   Latency `json:"commits"`
	Actions   Latency `json:"actions"`
	// FailedActions are not among the Actions.
	FailedActions int `json:"failed_actions"`
	// Rejoins counts the times that a bot had to load everything again, as after a change of host.
	Rejoins int `json:"rejoins"`
	// LongestUnsavedMs is the longest that any bot went between two commits.
	LongestUnsavedMs int64 `json:"longest_unsaved_ms"`
}

// Latency sums up some times, in whole milliseconds.
type Latency struct {
	Count int   `json:"count"`
	P50   int64 `json:"p50_ms"`
	P99   int64 `json:"p99_ms"`
	Max   int64 `json:"max_ms"`
}

// histogram counts times by the millisecond.
type histogram map[int64]int

func (h histogram) add(d time.Duration) { h[d.Round(time.Millisecond).Milliseconds()]++ }

func (h histogram) latency() (l Latency) {
	for _, n := range h {
		l.Count += n
	}
	below := 0
	for _, ms := range slices.Sorted(maps.Keys(h)) {
		if 100*below < 50*l.Count {
			l.P50 = ms
		}
		if 100*below < 99*l.Count {
			l.P99 = ms
		}
		l.Max = ms
		below += h[ms]
	}
	return l
}

// Tally gathers the measurements of many bots, on any goroutines. It ignores those before Start.
type Tally struct {
	mu                       sync.Mutex
	start                    time.Time
	grants, commits, actions histogram
	frames, failed, rejoins  int
	longestUnsaved           time.Duration
}

// Start begins to measure.
func (t *Tally) Start(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.start, t.grants, t.commits, t.actions = now, histogram{}, histogram{}, histogram{}
}

func (t *Tally) note(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.start.IsZero() {
		f()
	}
}

// OnTiming is for a bot's coop.Options.
func (t *Tally) OnTiming(timing coop.Timing) {
	t.note(func() {
		if timing.Commit {
			t.commits.add(timing.Took)
		} else {
			t.grants.add(timing.Took)
		}
	})
}

func (t *Tally) action(took time.Duration, err error) {
	t.note(func() {
		if err != nil {
			t.failed++
		} else {
			t.actions.add(took)
		}
	})
}

// unsaved is told in each frame how long a bot has gone without a commit.
func (t *Tally) unsaved(d time.Duration) {
	t.note(func() {
		t.frames++
		t.longestUnsaved = max(t.longestUnsaved, d)
	})
}

func (t *Tally) rejoined() { t.note(func() { t.rejoins++ }) }

// Report returns what has been measured, which is nothing before Start.
func (t *Tally) Report(players int, now time.Time) (r Report) {
	t.note(func() {
		r = Report{
			Players: players, Seconds: now.Sub(t.start).Seconds(),
			Grants: t.grants.latency(), Commits: t.commits.latency(), Actions: t.actions.latency(),
			FailedActions: t.failed, Rejoins: t.rejoins, LongestUnsavedMs: t.longestUnsaved.Milliseconds(),
		}
		r.FrameRate = float64(t.frames) / float64(players) / max(r.Seconds, 1e-9)
	})
	return r
}
