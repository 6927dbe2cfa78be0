package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/record"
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

// pipe is a Channel that delivers at once.
type pipe struct {
	to  Lanes
	got []Message
}

func (*pipe) Unacked() int { return 0 }

func (p *pipe) Send(piece []byte) error {
	data, whole, err := p.to.Receive(piece)
	if whole {
		var m Message
		m, err = Decode(data)
		p.got = append(p.got, m)
	}
	return err
}

func TestPlayOvertakesACopyOfTheProfile(t *testing.T) {
	var from Lanes
	part, change := &CopyPart{Writes: []store.Write{{Key: "large", Value: make([]byte, 200_000)}}}, &Change{Tile: new(record.TileEdit)}
	from.Push(part)
	from.Push(change)
	assert.Equal(t, len(Encode(change)), from.Backlog().Changes)
	p := new(pipe)
	require.NoError(t, from.Flush(time.Time{}, p))
	assert.Equal(t, []Message{change, part}, p.got)
	assert.Zero(t, from.Backlog())
}

func TestFullLaneDropsEverythingAndFails(t *testing.T) {
	var from Lanes
	from.lanes[playLane].size = maxQueued + 1
	for range 2 {
		from.Push(new(Restart))
	}
	assert.True(t, from.Idle())
	assert.ErrorIs(t, from.Flush(time.Time{}, new(pipe)), ErrFull)
}
