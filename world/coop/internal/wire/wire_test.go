package wire

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/delta"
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
	to    Lanes
	got   []Message
	bytes int
}

func (*pipe) Unacked() int { return 0 }

func (p *pipe) Send(piece []byte) error {
	p.bytes += len(piece)
	data, whole, err := p.to.Receive(time.Time{}, piece)
	if whole {
		var m Message
		m, err = Decode(data)
		p.got = append(p.got, m)
	}
	return err
}

func TestPlayOvertakesMirrorsAndCopiesAndAloneIsNotPaced(t *testing.T) {
	var from Lanes
	part, change, play := &CopyPart{Writes: []store.Write{{Key: "large", Value: make([]byte, 200_000)}}}, new(Change), new(Restart)
	for _, m := range []Message{part, change, play} {
		from.Push(m)
	}
	assert.Equal(t, len(Encode(change)), from.Backlog().Changes)
	p := new(pipe)
	require.NoError(t, from.Flush(p, true))
	assert.Equal(t, []Message{play}, p.got)
	from.Advance(time.Time{})
	require.NoError(t, from.Flush(p, true))
	assert.Equal(t, []Message{play, change}, p.got)
	require.NoError(t, from.Flush(p, false))
	assert.Equal(t, []Message{play, change, part}, p.got)
	assert.True(t, from.Idle())
}

func TestALargeItemIsSentOnceWhateverMessagesHoldIt(t *testing.T) {
	cargo := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(cargo)
	row := func(name string) codec.Row {
		return codec.AppendItem(nil, &worlditem.StackItem{ID: worlditem.AuthoredID("wagon"), Kind: name, State: pack.Bytes(nil, cargo)}, 0)
	}
	var from Lanes
	sent := []Message{&State{Record: row("Cart")}, &Items{Puts: []Put{{Item: row("Wagon")}}}, &State{Record: row("Caravan")}}
	for _, m := range sent {
		from.Push(m)
	}
	p := new(pipe)
	require.NoError(t, from.Flush(p, false))
	assert.Equal(t, sent, p.got)
	assert.Less(t, p.bytes, len(cargo)+400)
}

func FuzzPiece(f *testing.F) {
	f.Add(append([]byte{0}, shrink(new(delta.Cache), &Hello{Header: make([]byte, 600)})...))
	f.Add([]byte{2, packedMessage, 1, 5, 0, 0, 0, 0, 0, 0, 0, 1, 1, 7, 0, 0})
	f.Fuzz(func(t *testing.T, piece []byte) {
		if data, whole, err := new(Lanes).Receive(time.Time{}, piece); err != nil {
			require.False(t, whole)
			require.Empty(t, data)
		}
	})
}

func TestFullLaneDropsEverythingAndFails(t *testing.T) {
	var from Lanes
	from.lanes[playLane].size = maxQueued + 1
	for range 2 {
		from.Push(new(Restart))
	}
	assert.True(t, from.Idle())
	assert.ErrorIs(t, from.Flush(new(pipe), true), ErrFull)
}
