package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

func TestIDsOfAGeneratedChunkTakeAboutAByte(t *testing.T) {
	ids := IDs{worlditem.AuthoredID("stray")}
	for n := range uint64(1000) {
		ids = append(ids, worlditem.AuthoredID("chunk").Sub(n^1))
	}
	ids = append(ids, ids[0], ids[0], worlditem.ID{})
	back, err := Decode(Encode(&Commit{Lookups: ids}))
	require.NoError(t, err)
	assert.Equal(t, &Commit{Lookups: ids}, back)

	ids = ids[:0]
	for n := range uint64(1000) {
		ids = append(ids, worlditem.AuthoredID("chunk").Sub(3*n))
	}
	assert.Less(t, len(Encode(&Commit{Lookups: ids})), 1040)
}

func TestFalseLengthsAndDeepNestingAreRefused(t *testing.T) {
	deep := []byte{0}
	for range 10_000 {
		deep = append(deep, 0x91)
	}
	for _, data := range [][]byte{nil, {255}, {0, 0xdd, 0x7f, 0xff, 0xff, 0xff}, append(deep, 0), append(Encode(new(Restart)), 0)} {
		_, err := Decode(data)
		assert.Error(t, err)
	}
}

func TestPlayOvertakesACopyOfTheProfile(t *testing.T) {
	var from, to Lanes
	part := &Part{Writes: []store.Write{{Key: "large", Value: make([]byte, 200_000)}}}
	from.Push(part)
	from.Push(&Restart{Attempt: 1})
	var got []Message
	from.Flush(func() int { return 0 }, func(piece []byte) error {
		data, whole, err := to.Receive(piece)
		require.NoError(t, err)
		if whole {
			m, err := Decode(data)
			require.NoError(t, err)
			got = append(got, m)
		}
		return nil
	})
	assert.Equal(t, []Message{&Restart{Attempt: 1}, part}, got)
	assert.Zero(t, from.Queued())
}
