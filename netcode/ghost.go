package netcode

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/motion"
)

const (
	// maxKeyframes is how many keyframes a ghost keeps.
	maxKeyframes = baselineReach + 32
	// lateTicks is how many ticks of older baselines are kept for late snapshots.
	lateTicks = 12
	forever   = math.MaxInt64
)

// stage is how far a ghost is through the spawn pipeline.
type stage uint8

const (
	queued      stage = iota // received, not yet classified
	placeholder              // collecting snapshots until its timeline reaches it
	spawned
	despawned
)

// Ghost is a receiver's copy of an Original. Its State is what the timeline
// shows, and keeps its last values after the despawn. Setting it makes sense
// only in a Client's prediction.
type Ghost struct {
	State
	id                 ID
	nth                uint64 // in order of arrival
	slot               int
	owned, predicted   bool
	stage              stage
	pending, destroyed bool
	shown, hidden      int64

	frames   []keyframe // by tick
	blobTick int64      // of the blob on show
	jumped   int64      // the last teleport shown
	lag      float64

	prediction
}

// keyframe is a ghost's state in one snapshot.
type keyframe struct {
	tick   int64
	tracks []motion.Track
	blob   *blob
	// blobTick is when the blob was sent. While a transfer travels, keyframes
	// inherit their baseline's blob, which may be older than the one on show.
	blobTick int64
	// rested is until when the ghost stood still, and jumped when it last teleported.
	rested, jumped int64
	pace           uint8
}

// restKeyframe returns the state as a keyframe at rest.
func (s *State) restKeyframe(tick int64) keyframe {
	k := keyframe{tick: tick, blob: s.blob, blobTick: tick, rested: beforeStart, jumped: beforeStart}
	for _, v := range s.values {
		k.tracks = append(k.tracks, motion.Track{Value: v})
	}
	return k
}

func newGhost(id ID, state State, shown int64) *Ghost {
	state.between = make([]float64, len(state.values))
	return &Ghost{State: state, id: id, shown: shown, hidden: forever, blobTick: beforeStart, jumped: beforeStart}
}

// ID returns the ghost's name. It is zero for a predicted spawn that the server
// has not confirmed.
func (g *Ghost) ID() ID { return g.id }

// Owned reports whether the sender made this receiver the ghost's owner.
func (g *Ghost) Owned() bool { return g.owned }

// Predicted reports whether the ghost is on the predicted timeline.
func (g *Ghost) Predicted() bool { return g.predicted }

// Live reports whether the ghost has spawned and not despawned.
func (g *Ghost) Live() bool { return g.stage == spawned }

// Latest returns a copy of the newest state received, and the tick it was sent at.
func (g *Ghost) Latest() (State, int64) {
	if len(g.frames) == 0 { // A predicted spawn, in the call that made it.
		return g.clone(), g.shown
	}
	s, k := g.clone(), &g.frames[len(g.frames)-1]
	for i, t := range k.tracks {
		s.values[i] = t.Value
	}
	s.blob, s.between = k.blob, nil
	return s, k.tick
}

func (g *Ghost) find(tick int64) (int, bool) {
	return slices.BinarySearchFunc(g.frames, tick, func(k keyframe, t int64) int { return cmp.Compare(k.tick, t) })
}

// addKeyframe adds a copy of a keyframe, in place of one that is needed neither as a
// baseline nor to show the given time.
func (g *Ghost) addKeyframe(k keyframe, baseline int64, time float64) {
	if _, found := g.find(k.tick); found {
		return
	}
	old := max(len(g.frames)+1-maxKeyframes, 0)
	for old+1 < len(g.frames) && g.frames[old].tick < baseline-lateTicks && float64(g.frames[old+1].tick) <= time {
		old++
	}
	var spare []motion.Track
	if old > 0 {
		spare = g.frames[0].tracks[:0]
		g.frames = slices.Delete(g.frames, 0, old)
	}
	k.tracks = append(spare, k.tracks...)
	at, _ := g.find(k.tick)
	g.frames = slices.Insert(g.frames, at, k)
}

// show sets the state to what it was at a time, and says what that changed. A
// ghost waits at its first and last keyframes, and is never extrapolated.
func (g *Ghost) show(time float64) (ev Event) {
	at, _ := g.find(int64(math.Floor(time)) + 1)
	from := &g.frames[max(at-1, 0)]
	to, share := from, 0.0
	if at > 0 && at < len(g.frames) {
		to = &g.frames[at]
		start := float64(min(max(from.tick, to.rested), to.tick-1))
		switch {
		case to.jumped <= from.tick:
			share = max(time-start, 0) / (float64(to.tick) - start)
		case time >= float64(to.jumped):
			from = to
		}
	}
	for i := range g.values {
		f := &g.layout.fields[i]
		v, between := from.tracks[i].Value, 0.0
		if f.interpolates {
			between = share * float64(f.shortest(to.tracks[i].Value-v))
		}
		ev.Fields = ev.Fields || v != g.values[i] || between != g.between[i]
		g.values[i], g.between[i] = v, between
	}
	if from.blobTick >= g.blobTick {
		ev.Blob = from.blob != g.blob && !slices.Equal(from.blob.bytes(), g.Blob())
		g.blob, g.blobTick = from.blob, from.blobTick
	}
	if from.jumped > g.jumped {
		ev.Teleported, g.jumped = true, from.jumped
	}
	return ev
}
