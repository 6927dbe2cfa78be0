package record

import (
	"context"
	"errors"
	"fmt"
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
	values := 8
	if len(h.Branches) > 0 {
		values = 10
	}
	b := pack.String(pack.String(pack.Array(nil, values), h.World), h.Title)
	b = pack.Int(pack.Float(b, h.ChunkSize), int64(h.Levels))
	b = pack.Int(pack.Int(b, h.Tick), h.Commit)
	b = pack.Int(pack.Int(b, h.PlayTime.Milliseconds()), h.SavedAt.UnixMilli())
	if len(h.Branches) > 0 {
		b = appendBranches(appendBranches(b, h.Branches), h.Merged)
	}
	return b
}

// DecodeHeader undoes Header.Encode.
func DecodeHeader(payload []byte) (Header, error) {
	r := pack.NewReader(payload)
	long := wantArrayOf(&r, 8, 10)
	h := Header{
		World: string(r.Text()), Title: string(r.Text()),
		ChunkSize: r.Float(), Levels: int(r.Uint(8)),
		Tick: int64(r.Uint(63)), Commit: int64(r.Uint(63)),
		PlayTime: time.Duration(r.Uint(43)) * time.Millisecond, SavedAt: time.UnixMilli(r.Int(64)).UTC(),
	}
	if long {
		h.Branches, h.Merged = pack.List(&r, 4, readBranch), pack.List(&r, 4, readBranch)
	}
	return h, damaged(r.End())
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
