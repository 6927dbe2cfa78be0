package journal

import "github.com/hinterland/hinterland/wigroup"

// Watcher hears of a change to a group's tiles, or else to its items.
type Watcher func(group wigroup.Key, tiles bool)

func (w Watcher) tell(group wigroup.Key, tiles bool) {
	if w != nil {
		w(group, tiles)
	}
}

// Watch has w told of each change as it is noted, in b and in the batches taken from it.
func (b *Batch) Watch(w Watcher) { b.watcher = w }

// Tell tells w of the changes so far.
func (b *Batch) Tell(w Watcher) {
	for _, d := range b.deltas {
		if len(d.tiles) > 0 {
			w(d.key, true)
		}
		if len(d.items) > 0 {
			w(d.key, false)
		}
	}
}

// Take returns the changes so far, and leaves b with none.
func (b *Batch) Take() *Batch {
	taken := *b
	*b = Batch{watcher: b.watcher, earlier: b.earlier + 1}
	return &taken
}

// Number counts from 1, and goes up at each Take.
func (b *Batch) Number() int { return b.earlier + 1 }
