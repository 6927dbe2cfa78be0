package world

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/load"
	"github.com/hinterland/hinterland/world/tile"
)

// Reading is a copy of what is in a group, with all that play has changed.
type Reading struct {
	Group GroupKey
	// Tiles are in drawing order. Only chunks of level 0 have any.
	Tiles []tile.Patch
	// Items are in order of ID. They are to be read, as with Peek and LookOf, and never placed.
	Items []StackItem
	// Reaching are the other chunks that may have something large which is drawn over this one; see Content.Anchors.
	Reaching []GroupKey
	// Err says why some or all of the group could not be read.
	Err error
}

// ReadOptions says what a Reader reads.
type ReadOptions struct {
	Tiles bool
	// Items chooses kinds of item, and is called on several goroutines. Nil chooses none.
	Items func(kind string) bool
	// Prompt makes a group stale as soon as a live item of those kinds changes. It suits kinds that seldom do.
	Prompt bool
}

// Reader reads chunks and child groups, loaded or not, without making an item live or
// taking a group from another player. It tells when what it has read is out of date.
// A group that only other players have loaded is read as of its owner's last commit.
type Reader[T any] struct {
	w       *World
	reader  *load.Reader
	results []readResult[T]
}

type readResult[T any] struct {
	group GroupKey
	value T
}

// NewReader returns a Reader whose results are what digest makes of each Reading. That
// runs on other goroutines, so it may take its time. Of the World it may use only
// Source, Info, ChunkSize and LookOf.
func NewReader[T any](w *World, opts ReadOptions, digest func(Reading) T) *Reader[T] {
	r := &Reader[T]{w: w}
	r.reader = w.loader.NewReader(opts.Tiles, opts.Items, func(reading load.Reading) func() {
		result := readResult[T]{reading.Group, digest(Reading(reading))}
		return func() { r.results = append(r.results, result) }
	})
	if opts.Prompt {
		w.loader.MakePrompt(r.reader)
	}
	return r
}

// Read asks for a chunk, on any level. Its result comes with a later Update, Stream or Settle.
// Groups are read in the order of asking, and one that is on its way is not asked for twice.
func (r *Reader[T]) Read(chunk GroupKey) error {
	if chunk.Class != wigroup.Chunk {
		return fmt.Errorf("read group %v: it is not a chunk", chunk)
	}
	if _, err := r.w.items.OwnerOf(chunk); err != nil {
		return fmt.Errorf("read a chunk: %w", err)
	}
	r.reader.Read(chunk, live.Owner{})
	return nil
}

// ReadChild is Read for one of an item's own groups; see Item.ChildGroup. The owner need not be live.
func (r *Reader[T]) ReadChild(owner StackItem, name string) error {
	key := wigroup.ChildKey(owner.ID, name)
	if err := key.Check(); err != nil {
		return fmt.Errorf("read a child group: %w", err)
	}
	r.reader.Read(key, live.Owner{ID: owner.ID, Kind: owner.Kind, Pos: owner.Pos, Props: r.w.PropsOf(owner)})
	return nil
}

// Results yields each result that has come, once.
func (r *Reader[T]) Results() iter.Seq2[GroupKey, T] {
	return func(yield func(GroupKey, T) bool) {
		for len(r.results) > 0 {
			next := r.results[0]
			r.results[0], r.results = readResult[T]{}, r.results[1:]
			if !yield(next.group, next.value) {
				return
			}
		}
	}
}

// Stale returns the groups that may have changed since their results came, each once
// until it is read again. Take the Results first. An edit to tiles counts at once, and a
// change to a live item once it is committed or unloaded. So does another player's change.
func (r *Reader[T]) Stale() []GroupKey { return r.reader.TakeStale() }

// Forget cancels the Read of a group, and ends the watch for changes that follows it.
func (r *Reader[T]) Forget(key GroupKey) {
	r.reader.Forget(key)
	r.results = slices.DeleteFunc(r.results, func(result readResult[T]) bool { return result.group == key })
}

// Close forgets every group. The Reader must not be used again.
func (r *Reader[T]) Close() {
	r.w.loader.CloseReader(r.reader)
	r.results = nil
}
