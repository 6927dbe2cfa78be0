package stream

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
)

// side is a stream, the frames on their way to it, and what it has delivered.
type side struct {
	Stream
	arriving [][]byte
	got      [][]byte
	bytes    int
}

func (s *side) take(frame []byte) bool {
	s.arriving, s.bytes = append(s.arriving, slices.Clone(frame)), s.bytes+len(frame)
	return true
}

func (s *side) receive(t *testing.T, now time.Duration, n int) {
	for _, frame := range s.arriving[:min(n, len(s.arriving))] {
		kind, data, err := s.Receive(now, frame)
		require.NoError(t, err)
		if kind == transport.Message {
			s.got = append(s.got, data)
		}
		s.arriving = s.arriving[1:]
	}
}

func TestMessagesSurviveFramesThatAreLostRepeatedAndReordered(t *testing.T) {
	for seed := range uint64(15) {
		rng, sides := rand.New(rand.NewPCG(seed, 0)), [2]side{}
		var sent [2][][]byte
		for step := range 600 {
			now, i := time.Duration(step)*50*time.Millisecond, step%2
			us, them := &sides[i], &sides[1-i]
			if step < 300 {
				message := bytes.Repeat([]byte{byte(step / 2)}, []int{0, 1, 1, 9, 9, 9, pieceSize, 2*pieceSize + 1}[rng.IntN(8)])
				require.True(t, us.Write(message))
				sent[i] = append(sent[i], message)
				if n := len(us.arriving); n > 0 && rng.IntN(3) == 0 {
					us.arriving[rng.IntN(n)] = us.arriving[rng.IntN(n)]
					us.arriving = us.arriving[rng.IntN(n):]
				}
			}
			us.receive(t, now, rng.IntN(20))
			us.Flush(now, func(frame []byte) bool { return rng.IntN(30) > 0 && them.take(frame) })
		}
		for i := range sides {
			assert.True(t, slices.EqualFunc(sent[i], sides[1-i].got, bytes.Equal), "seed %d", seed)
			assert.True(t, sides[i].Idle(), "seed %d", seed)
		}
	}
}

func TestASlowPathIsSentNothingTwice(t *testing.T) {
	var from, to side
	require.True(t, from.Write(make([]byte, MaxMessage)))
	for now := time.Duration(0); !from.Idle(); now += time.Second {
		from.Flush(now, to.take)
		to.receive(t, now, 2)
		to.Flush(now, from.take)
		from.receive(t, now, 2)
	}
	assert.InEpsilon(t, MaxMessage, to.bytes, 0.01)
}

func TestAMessageWithoutEndIsRefusedAtTheLimit(t *testing.T) {
	var s Stream
	var err error
	for n := byte(0); err == nil; n++ {
		_, _, err = s.Receive(0, append([]byte{piece, 0, n, 0}, make([]byte, pieceSize)...))
	}
	assert.ErrorIs(t, err, ErrMalformed)
	assert.Len(t, s.partial, transport.MaxMessage)
}

func FuzzReceive(f *testing.F) {
	f.Add([]byte{lastPiece, 0, 0, 1, 'x'}, []byte{gap, 0, 0, 0})
	f.Add([]byte{probe, 0, 9, 0}, []byte{ack, 0, 0, 3})
	f.Fuzz(func(t *testing.T, a, b []byte) {
		var s, peer side
		s.Write(make([]byte, 2*pieceSize+1))
		for _, frame := range [][]byte{a, b, a} {
			s.Flush(0, peer.take)
			_, _, _ = s.Receive(0, frame) // it may refuse the frame, but must stay sound
			assert.True(t, s.sent <= len(s.pieces) && s.inFlight >= 0 && s.inFlight <= s.queued)
		}
	})
}
