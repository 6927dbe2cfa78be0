package chat

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheRateCountsBytesAndRecovers(t *testing.T) {
	var b Box
	accepted := func(size int, now float64) (n int) {
		for b.Say(Message{Text: strings.Repeat("a", size)}, now) == nil {
			n++
		}
		return n
	}
	assert.Equal(t, burst, accepted(0, 0))
	assert.Equal(t, perSecond, accepted(tokenSize, 1))
	assert.Equal(t, 4, accepted(MaxSize, 1000))
	assert.Len(t, b.TakeUnsent(), burst+perSecond+4)
	assert.ErrorContains(t, b.Say(Message{Topic: "a", Text: strings.Repeat("a", MaxSize)}, 2000), "4097 bytes")
}

func TestUnreadMessagesAreBounded(t *testing.T) {
	var b Box
	for range maxUnread {
		require.NoError(t, b.Hear(Message{}))
	}
	require.ErrorIs(t, b.Hear(Message{}), ErrTooFast)
	b.Publish()
	assert.Len(t, b.Published(), maxUnread)
	assert.NoError(t, b.Hear(Message{}))
}
