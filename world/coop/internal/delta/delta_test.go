package delta

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pair is the two ends of a stream.
type pair struct{ from, to Cache }

// send returns the bytes that a message with one part takes.
func (p *pair) send(t *testing.T, key uint64, part []byte) int {
	message := slices.Concat([]byte("head"), part, []byte("tail"))
	packed := p.from.Pack(nil, message, []Part{{key, 4, 4 + len(part)}})
	got, err := p.to.Unpack(packed, len(message))
	require.NoError(t, err)
	require.True(t, bytes.Equal(message, got))
	return len(packed)
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestTheCostFollowsWhatHasChanged(t *testing.T) {
	for name, old := range map[string][]byte{"noise": noise(1, 100_000), "a pattern": bytes.Repeat([]byte("0000000000000000000001"), 5000)} {
		for edit, c := range map[string]struct {
			next  []byte
			fresh int
		}{
			"none":             {old, 0},
			"bytes far apart":  {slices.Concat([]byte("ab"), old[1:50_000], []byte("c"), old[50_001:90_000], []byte("def"), old[90_001:]), 6},
			"an insertion":     {slices.Concat([]byte("a"), old[:40_000], noise(2, 3000), old[40_000:], []byte("z")), 3002},
			"a deletion":       {slices.Concat([]byte("a"), old[:10_000], old[60_001:], []byte("z")), 2},
			"halves that swap": {slices.Concat(old[50_003:], old[:50_003]), 0},
		} {
			var p pair
			p.send(t, 1, old)
			assert.Less(t, p.send(t, 1, c.next), c.fresh+100, "%s in %s", edit, name)
		}
	}
}

func TestBothEndsForgetTheSameParts(t *testing.T) {
	var p pair
	large := noise(1, Capacity/3)
	for _, key := range []uint64{1, 2, 1, 3} {
		p.send(t, key, large)
	}
	assert.Less(t, p.send(t, 1, large), 100)
	assert.Greater(t, p.send(t, 2, large), len(large))
	assert.LessOrEqual(t, p.to.size, Capacity)
}

func FuzzCache(f *testing.F) {
	old := noise(1, 200)
	f.Add(old, slices.Concat(old[100:], []byte("new"), old[:90]))
	f.Add(old, []byte{0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 200, 1, 2, 0, 0})
	f.Fuzz(func(t *testing.T, old, next []byte) {
		var p pair
		p.send(t, 1, old)
		p.send(t, 1, next)
		got, _ := p.to.Unpack(next, 1000)
		require.LessOrEqual(t, len(got), 1000)
	})
}
