package host

import (
	"slices"
	"sync"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
)

// order numbers the commits that jobs prepare at once, and keeps the stored header from going back.
type order struct {
	mu      sync.Mutex
	latest  record.Header // the last that was numbered
	written int64
}

// number returns h as the header of the next commit.
func (o *order) number(h record.Header) record.Header {
	o.mu.Lock()
	defer o.mu.Unlock()
	h.Commit = max(h.Commit, o.latest.Commit) + 1
	h.Tick, h.PlayTime = max(h.Tick, o.latest.Tick), max(h.PlayTime, o.latest.PlayTime)
	o.latest = h
	return h
}

// admit returns what a commit is to write, now that its turn has come. One that a later number has overtaken
// leaves the header alone. In a shared profile it must be numbered afresh instead, or a copy that
// has only the later one would seem to have its revisions too.
func (o *order) admit(h record.Header, writes []store.Write) (_ []store.Write, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case h.Commit > o.written:
		o.written = h.Commit
		return writes, true
	case h.Shared():
		return nil, false
	}
	return slices.DeleteFunc(writes, func(w store.Write) bool { return w.Key == record.HeaderKey }), true
}
