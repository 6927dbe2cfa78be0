package session_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

// exposed makes simulated links pass for real ones.
type exposed struct{ transport.Transport }

func expose(c *session.Config) { c.Transport = exposed{c.Transport} }

func (e exposed) Info(link transport.Link) (transport.Info, bool) {
	info, ok := e.Transport.Info(link)
	info.InProcess = false
	return info, ok
}

func TestAProofOnARealLinkIsOfTheStretchedCode(t *testing.T) {
	r := newRoom(t, expose, func(c *session.Config) { c.Code = "abc" })
	listener, keys := r.Listen("listener"), trust.New(privateKeyOf(t, "eve"))
	r.join("bob", "listener")
	next := func() (wire.Message, transport.Link) {
		r.run(100 * ms)
		events := listener.Poll(nil)
		m, err := wire.Decode(events[len(events)-1].Data)
		require.NoError(t, err)
		return m, events[0].Link
	}
	m, link := next()
	hello := m.(*wire.Hello)
	r.inject(listener, link, &wire.Hello{Protocol: wire.Protocol, Key: keys.Public})
	m, _ = next()
	info, _ := listener.Info(link)
	try := func(code []byte) error {
		proof := m.(*wire.Proof)
		return keys.Verify(code, hello.Key, trust.Transcript(hello.Nonce, wire.Nonce{}, info.Binding), proof.OfCode, proof.OfKey)
	}
	assert.ErrorIs(t, try([]byte("ABC")), session.ErrCode)
	assert.NoError(t, try(trust.Stretch("ABC", "game")))
}

func TestStretchingKeepsUpWithAVirtualClockAndStillNamesAnotherSession(t *testing.T) {
	r := newRoom(t, expose, func(c *session.Config) { c.Rand = nil })
	ann, bob := r.serve("ann"), r.join("bob", "ann")
	cat := r.join("cat", "ann", func(c *session.Config) { c.Session = "chess" })
	r.run(9 * second)
	r.together(ann, bob)
	assert.ErrorIs(t, cat.errOf(session.ModeChanged), session.ErrSession)
}

func BenchmarkStretch(b *testing.B) {
	for b.Loop() {
		trust.Stretch("ABC", "game")
	}
}

func TestWrongCodesFromOneMachineAreThrottledAndFriendsGetIn(t *testing.T) {
	for _, from := range []string{"192.0.2.9:%d", "[2001:db8::%d]:7"} {
		r := newRoom(t)
		ann := r.serve("ann")
		for i := range 40 {
			r.join(fmt.Sprintf(from, i+1), "ann", func(c *session.Config) { c.Code = fmt.Sprint("guess", i) })
		}
		r.run(second)
		assert.Len(t, ann.events[2:], 5, "guesses checked at once")
		lucky, friend := r.join(fmt.Sprintf(from, 99), "ann"), r.join("192.0.2.10:7", "ann")
		r.run(200 * ms)
		assert.Zero(t, lucky.Host(), "the right code is not looked at either")
		r.together(ann, friend)

		lucky.Stop()
		r.run(11 * second)
		checked := slices.DeleteFunc(slices.Clone(ann.events), func(ev session.Event) bool { return !errors.Is(ev.Err, session.ErrCode) })
		assert.LessOrEqual(t, len(checked), 10)
		assert.True(t, slices.ContainsFunc(r.peers, func(p *peer) bool {
			return strings.Contains(fmt.Sprint(p.errOf(session.ModeChanged)), "too many wrong join codes")
		}))
		require.NoError(t, lucky.Join("ann"))
		r.run(3 * second)
		r.together(ann, friend, lucky)
	}
}
