package online

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
)

func TestALinkKeepsTheCodeFromEveryServer(t *testing.T) {
	inv := Invitation{Via: "wss://play.example.com/", Code: "a&b #c", Seed: 7}
	assert.Equal(t, "https://play.example.com/#code=a%26b+%23c&seed=7&via=wss://play.example.com/", inv.Link(inv.Via))
	_, err := ParseLink("https://play.example.com/#code=ABC&seed=1")
	assert.ErrorContains(t, err, "not whole")
}

func TestAFailureIsToldByItsAdvice(t *testing.T) {
	err := Explain(fmt.Errorf("co-op: join %q: %w: %w", "0123456789abcdef01234567", transport.ErrUnreachable, webrtc.ErrNoPath))
	assert.EqualError(t, err, webrtc.ErrNoPath.Error())
	assert.ErrorIs(t, err, transport.ErrUnreachable)
	assert.ErrorContains(t, Explain(transport.ErrTimeout), "check that it is still running")
}

func FuzzParseLink(f *testing.F) {
	f.Add("https://example.com/#code=a%26b&seed=7&via=wss://example.com/")
	f.Fuzz(func(t *testing.T, link string) {
		if inv, err := ParseLink(link); err == nil {
			again, err := ParseLink(inv.Link("https://example.com/game/"))
			require.NoError(t, err)
			assert.Equal(t, inv, again)
		}
	})
}
