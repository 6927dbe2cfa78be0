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
	// Merged has the heads of other branches that it has taken in.
	Branches, Merged []Branch
}

// Encode returns the array
//
//	[world, title, chunk size, levels, tick, commit, play time in ms, saved at in Unix ms]
//
// which ends with [branch...] and [merged branch...] if there are any.
func (h Header) Encode() []byte {
	values := []any{h.World, h.Title, shortest(h.ChunkSize), h.Levels, h.Tick, h.Commit, h.PlayTime.Milliseconds(), h.SavedAt.UnixMilli()}
	if len(h.Branches) > 0 {
		values = append(values, h.Branches, append([]Branch{}, h.Merged...))
	}
	return pack.Marshal(values)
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
	n, err := pack.UnmarshalList(payload, &h.World, &h.Title, &h.ChunkSize, &levels, &h.Tick, &h.Commit, &playTime, &savedAt, &h.Branches, &h.Merged)
	h.Levels, h.PlayTime, h.SavedAt = int(levels), time.Duration(playTime)*time.Millisecond, time.UnixMilli(savedAt).UTC()
	negative := func(b Branch) bool { return min(b.Commit, b.Tick) < 0 }
	switch {
	case err != nil:
	case n != 8 && n != 10:
		err = fmt.Errorf("found a list of %d values where one of 8 or 10 should be", n)
	case min(h.Tick, h.Commit, playTime) < 0 || playTime >= 1<<43 || slices.ContainsFunc(slices.Concat(h.Branches, h.Merged), negative):
		err = errors.New("a tick, a commit number or the play time is out of range")
	}
	return h, damaged(err)
}

// ReadHeader returns a store's Header. Found is false if the store is empty.
func (f *Framer) ReadHeader(ctx context.Context, s store.Store) (h Header, found bool, err error) {
	entries, err := s.Read(ctx, []string{HeaderKey})
	if err != nil {
		return h, false, err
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
	return h, true, nil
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
