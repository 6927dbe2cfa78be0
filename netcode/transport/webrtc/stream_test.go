package webrtc

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
)

// recorder keeps the frames that it is sent.
type recorder struct{ frames [][]byte }

func (r *recorder) send(_ transport.Delivery, frame []byte) error {
	r.frames = append(r.frames, bytes.Clone(frame))
	return nil
}

func (*recorder) buffered(transport.Delivery) int { return 0 }

func TestMessagesOfEverySizeAroundAFrameComeThrough(t *testing.T) {
	for size := maxFrame - 3; size < maxFrame+3; size++ {
		wire, message := &recorder{}, bytes.Repeat([]byte{7}, size)
		require.NoError(t, (&stream{channels: wire}).sendMessage(message))
		var receiver stream
		var last transport.Event
		for _, frame := range wire.frames {
			assert.LessOrEqual(t, len(frame), maxFrame)
			last = receiver.receive(transport.Reliable, frame)
		}
		assert.True(t, bytes.Equal(message, last.Data), "%d bytes", size)
	}
}

func TestAPeerThatIgnoresTheLimitsLosesItsLink(t *testing.T) {
	for kind, most := range map[byte]int{pieceFrame: transport.MaxMessage, messageFrame: window} {
		var s stream
		var ev transport.Event
		for sent := 0; ev.Err == nil; sent += maxFrame {
			require.LessOrEqual(t, sent, most)
			ev = s.receive(transport.Reliable, append([]byte{kind}, make([]byte, maxFrame)...))
		}
		assert.ErrorIs(t, ev.Err, transport.ErrMalformed)
	}
}

func FuzzFrames(f *testing.F) {
	f.Add([]byte("\x01ab|\x02c|\x03\x00\x00\x00\x01|\x04bye"), false)
	f.Add([]byte("\x05a|"), true)
	f.Fuzz(func(t *testing.T, data []byte, unreliable bool) {
		s, how := stream{channels: &recorder{}, inFlight: 100}, transport.Reliable
		if unreliable {
			how = transport.Unreliable
		}
		for frame := range bytes.SplitSeq(data, []byte("|")) {
			ev := s.receive(how, frame)
			require.NoError(t, how.Check(len(ev.Data)))
			require.Equal(t, ev.Kind == transport.Disconnected, ev.Err != nil)
			require.GreaterOrEqual(t, s.inFlight, 0)
		}
	})
}
