package authority

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

var home = wigroup.ChunkKey("", 0, 0, 0)

func TestALocalGrantHasWhatIsNotYetDurable(t *testing.T) {
	workers, open, minter := worker.NewPool(true), new(journal.Batch), worlditem.NewMinter(1)
	l := NewLocal(journal.NewProfile(store.NewMemory()), workers, open)
	post := func() {
		l.Post(seam.Post{Group: home, Item: codec.AppendItem(nil, &worlditem.StackItem{ID: minter.Next(), Kind: "Gem"}, codec.Posted)})
	}
	granted := func() int {
		saved, err := l.Fetch(home).Read(t.Context(), nil)
		require.NoError(t, err)
		return len(saved.Items)
	}
	post()
	l.Cut(new(*open))
	*open = journal.Batch{}
	post()
	assert.Equal(t, 2, granted(), "one is in the cut, and one after it")

	durable := false
	l.Commit(Commit{Header: record.Header{ChunkSize: 256, Levels: 1}}, func(o Outcome) { durable = o.Err == nil })
	workers.Collect()
	assert.True(t, durable)
	assert.Equal(t, 2, granted())
}

// host records what reaches it.
type host struct {
	seam.Link
	claims  int
	commits []seam.Commit
	durable func([]journal.Found)
}

func (h *host) Claim(seam.Claim, func(seam.Grant)) { h.claims++ }
func (h *host) Release(wigroup.Key)                {}

func (h *host) Commit(c seam.Commit, done func([]journal.Found)) {
	h.commits, h.durable = append(h.commits, c), done
}

func TestAClaimWaitsUntilTheGroupsReleaseIsDurable(t *testing.T) {
	h := new(host)
	r := NewRemote(h)
	r.Release(home)
	assert.Positive(t, r.Queued())
	r.Claim(seam.Claim{Group: home}, nil)
	r.Cut(new(journal.Batch))
	r.Commit(Commit{}, func(Outcome) {})
	assert.Equal(t, []wigroup.Key{home}, h.commits[0].Releases)
	assert.Zero(t, h.claims+r.Queued())

	r.Release(home) // it has come and gone again, since its Source failed
	r.Claim(seam.Claim{Group: home}, nil)
	h.durable(nil)
	assert.Zero(t, h.claims)
	r.Cut(new(journal.Batch))
	r.Commit(Commit{}, func(Outcome) {})
	h.durable(nil)
	assert.Equal(t, 1, h.claims)
}
