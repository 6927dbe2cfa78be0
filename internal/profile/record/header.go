package record

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
)

// Header describes a profile as a whole. Every commit rewrites it.
type Header struct {
	// World and Title are the ID and title of the Source that it was played on.
	World, Title string
	// ChunkSize and Levels are its grid.
	ChunkSize float64
	Levels    int
	// Tick is the tick that the profile stands at, and Commit counts its commits.
	Tick, Commit int64
	PlayTime     time.Duration
	SavedAt      time.Time
	// Branches is its lineage, oldest first, once it has been played in co-op.
	// Merged has the other branches that it has taken in.
	Branches, Merged []Branch
	// Unrecorded is the last commit of a shared profile that left no revisions and removals,
	// as those of format 1 did not. It is zero if there is none.
	Unrecorded Revision
	// Format is the version that ReadHeader found. It is not encoded.
	Format int
}

// Encode returns the array
//
//	[world, title, chunk size, levels, tick, commit, play time in ms, saved at in Unix ms]
//
// which goes on with [branch...] and [merged branch...] if there are any, and then with
// Unrecorded if that is set.
func (h Header) Encode() []byte {
	values := []any{h.World, h.Title, shortest(h.ChunkSize), h.Levels, h.Tick, h.Commit, h.PlayTime.Milliseconds(), h.SavedAt.UnixMilli()}
	if len(h.Branches) > 0 {
		values = append(values, h.Branches, append([]Branch{}, h.Merged...))
		if h.Unrecorded != (Revision{}) {
			values = append(values, h.Unrecorded)
		}
	}
	return pack.Marshal(values)
}

// TimeOf returns the play time of some ticks, which after a skip may be years.
func TimeOf(ticks int64, rate int) time.Duration {
	n, perSecond := time.Duration(ticks), time.Duration(rate)
	return n/perSecond*time.Second + n%perSecond*time.Second/perSecond
}

// shortest returns v as a float32 if that loses nothing.
func shortest(v float64) any {
	if float64(float32(v)) == v {
		return float32(v)
	}
	return v
}

// DecodeHeader undoes Header.Encode.
func DecodeHeader(payload []byte) (h Header, err error) {
	var levels uint8
	var playTime, savedAt int64
	n, err := pack.UnmarshalList(payload,
		&h.World, &h.Title, &h.ChunkSize, &levels, &h.Tick, &h.Commit, &playTime, &savedAt, &h.Branches, &h.Merged, &h.Unrecorded)
	h.Levels, h.PlayTime, h.SavedAt = int(levels), time.Duration(playTime)*time.Millisecond, time.UnixMilli(savedAt).UTC()
	switch {
	case err != nil:
	case n != 8 && n < 10:
		err = fmt.Errorf("found a list of %d values where one of 8, 10 or 11 should be", n)
	case min(h.Tick, h.Commit, playTime) < 0 || playTime >= 1<<43 || negative(h.Branches) || negative(h.Merged):
		err = errors.New("a tick, a commit number or the play time is out of range")
	}
	return h, damaged(err)
}

func negative(branches []Branch) bool {
	return slices.ContainsFunc(branches, func(b Branch) bool { return min(b.Commit, b.Tick) < 0 })
}

// Payloads returns what to store under HeaderKey, and under LineageKey unless that is nil.
// The lineage grows with each session, so the header itself keeps only its two ends.
func (h Header) Payloads() (header, lineage []byte) {
	if !h.Shared() {
		return h.Encode(), nil
	}
	lineage = pack.Marshal([][]Branch{h.Branches, append([]Branch{}, h.Merged...)})
	if n := len(h.Branches); n > 2 {
		h.Branches = []Branch{h.Branches[0], h.Branches[n-1]}
	}
	h.Merged = nil
	return h.Encode(), lineage
}

// ErrReplacing reports a profile whose header is [Replacing].
var ErrReplacing = errors.New("the profile was being patched, or replaced by a copy of its host's; open it in the game to finish that")

// ReadHeader returns a store's Header. Found is false if the store is empty.
// If its lineage is damaged, it has only its first and last branches, and is Unrecorded.
func (f *Framer) ReadHeader(ctx context.Context, s store.Store) (h Header, found bool, err error) {
	entries, err := s.Read(ctx, []string{HeaderKey, LineageKey})
	if err != nil {
		return h, false, err
	}
	if string(entries[0].Value) == Replacing {
		return h, false, ErrReplacing
	}
	payload, err := f.Open(entries[0])
	if err == nil && payload == nil {
		return h, false, s.Scan(ctx, "", func(store.Entry) error {
			return damaged(errors.New("the profile has data but no header"))
		})
	}
	if err == nil {
		h, err = DecodeHeader(payload)
	}
	if err != nil {
		return h, false, fmt.Errorf("header: %w", err)
	}
	h.Format = int(entries[0].Value[versionAt])
	if h.Shared() && (h.Format < 2 || f.OpenLineage(entries[1], &h) != nil) {
		h.Unrecorded = h.Revision()
	}
	return h, true, nil
}

// OpenLineage gives a shared header of format 2 all its branches, from the entry of LineageKey.
func (f *Framer) OpenLineage(e store.Entry, h *Header) error {
	payload, err := f.Open(e)
	if err != nil {
		return err
	}
	if payload == nil {
		return damaged(errors.New("it is missing"))
	}
	var lists [2][]Branch
	if err := pack.Unmarshal(payload, &lists); err != nil {
		return damaged(err)
	}
	whole := Header{Commit: h.Commit, Branches: lists[0], Merged: lists[1]}
	if !whole.Related(*h) || whole.Revision() != h.Revision() || negative(whole.Branches) || negative(whole.Merged) {
		return damaged(errors.New("it does not fit the header"))
	}
	h.Branches, h.Merged = whole.Branches, whole.Merged
	return nil
}

func wantArray(r *pack.Reader, n int) { wantArrayOf(r, n, n) }

// wantArrayOf reads the head of an array that has a short and a long form.
func wantArrayOf(r *pack.Reader, short, long int) (isLong bool) {
	got := r.Array()
	if got != short && got != long {
		r.Fail(fmt.Errorf("found a list of %d values where one of %d should be", got, short))
	}
	return got == long
}
