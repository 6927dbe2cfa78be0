package session_test

import (
	"bytes"
	"crypto/ecdh"
	"encoding/hex"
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

// tap is a peer's transport, with a record of what it sends.
type tap struct {
	transport.Transport
	sent []transport.Event
}

func (t *tap) install(c *session.Config) { t.Transport, c.Transport = c.Transport, t }

func (t *tap) Send(link transport.Link, how transport.Delivery, data []byte) error {
	if how == transport.Reliable {
		t.sent = append(t.sent, transport.Event{Link: link, Data: slices.Clone(data)})
	}
	return t.Transport.Send(link, how, data)
}

// last returns the latest message of a type that was sent, and its link.
func last[M wire.Message](t testing.TB, from *tap) (M, transport.Link) {
	for _, ev := range slices.Backward(from.sent) {
		decoded, _ := wire.Decode(slices.Clone(ev.Data))
		if m, ok := decoded.(M); ok {
			return m, ev.Link
		}
	}
	require.FailNow(t, "no such message was sent")
	return *new(M), 0
}

func (r *room) inject(from transport.Transport, link transport.Link, m wire.Message) {
	require.NoError(r.t, from.Send(link, transport.Reliable, wire.Append(nil, m)))
	r.run(100 * ms)
}

// bare dials a peer from a node that runs no session.
func (r *room) bare(to *peer) (transport.Transport, transport.Link) {
	node := r.Listen("bare")
	link := node.Dial(to.name)
	r.run(100 * ms)
	node.Poll(nil)
	return node, link
}

func TestAMismatchIsRefusedByNameOnBothSides(t *testing.T) {
	for _, c := range []struct {
		differ option
		err    error
		text   string
	}{
		{func(c *session.Config) { c.Code = "guess" }, session.ErrCode, "wrong join code"},
		{func(c *session.Config) { c.Version = "2\n" }, session.ErrVersion, `different game version: the peer has "1", and we have "2\n"`},
		{func(c *session.Config) { c.Session = "chess" }, session.ErrSession, `different session: the peer is in "game", and we are in "chess"`},
		{func(c *session.Config) { c.Name = "banned" }, session.ErrVetoed, "refused by the game"},
	} {
		r := newRoom(t, func(c *session.Config) { c.Version = "1" })
		ann := r.serve("ann", func(c *session.Config) { c.Accept = func(a session.Advert) bool { return a.Name != "banned" } })
		bob := r.join("bob", "ann", c.differ)
		r.run(200 * ms)
		assert.Equal(t, session.Stopped, bob.Mode())
		assert.ErrorIs(t, bob.errOf(session.ModeChanged), c.err)
		assert.EqualError(t, bob.errOf(session.ModeChanged), `join "ann": `+c.text)
		assert.ErrorIs(t, ann.errOf(session.Refused), c.err)
		r.together(ann)
	}
}

func TestAJoinThatCannotWorkSaysWhy(t *testing.T) {
	r := newRoom(t)
	r.serve("ann")
	lost, twin := r.join("lost", "nowhere"), r.join("twin", "ann", func(c *session.Config) { c.Key = keyOf("ann") })
	r.run(11 * second)
	assert.EqualError(t, lost.errOf(session.ModeChanged), `join "nowhere": address is unreachable`)
	assert.ErrorIs(t, twin.errOf(session.ModeChanged), session.ErrSameKey)
}

func TestAnotherProtocolVersionIsRefusedByNumber(t *testing.T) {
	r := newRoom(t)
	node, link := r.bare(r.serve("ann"))
	r.inject(node, link, &wire.Hello{Protocol: 1})
	assert.EqualError(t, node.Poll(nil)[0].Err, `closed by the peer: "different protocol version: 1 is not 2"`)
}

func TestTheGameCanVetoConnectingAndAccepting(t *testing.T) {
	r := newRoom(t, fanOut(1))
	ann := r.serve("ann")
	picky := r.pair("picky", func(c *session.Config) { c.Connect = never })
	r.run(5 * second)
	assert.Zero(t, picky.node.Traffic(), "it never dialled")
	picky.Stop()

	relay := r.pair("relay", func(c *session.Config) { c.Accept = never })
	r.run(second)
	late := r.pair("late")
	r.run(5 * second)
	r.together(ann, relay)
	assert.ErrorIs(t, late.errOf(session.Refused), session.ErrVetoed)
}

func TestGroupsWithDifferentCodesShareANetwork(t *testing.T) {
	r := newRoom(t)
	other := func(c *session.Config) { c.Code = "another" }
	ann, bob, xan, yul := r.pair("ann"), r.pair("bob"), r.pair("xan", other), r.pair("yul", other)
	r.run(20 * second)
	r.together(ann, bob)
	r.together(xan, yul)
}

func TestNothingPublicDependsOnTheCodeAndARelayReadsNoMessage(t *testing.T) {
	advert := func(code string) session.Advert {
		r := newRoom(t, func(c *session.Config) { c.Code = code })
		ann := r.serve("ann")
		r.run(second)
		return ann.advert
	}
	assert.Equal(t, advert("one"), advert("two"))

	r, relay := newRoom(t, fanOut(1)), &tap{}
	ann, _ := r.serve("ann"), r.join("bob", "ann", relay.install)
	r.run(second)
	cat := r.join("cat", "ann")
	r.run(second)
	r.say(cat, ann, "a secret")
	r.run(second)
	require.Contains(t, r.story(ann), "message from cat: a secret")
	for _, ev := range relay.sent {
		assert.False(t, bytes.Contains(ev.Data, []byte("a secret")) || bytes.Contains(ev.Data, []byte(code[:5])))
	}
}

func TestSomeoneInTheMiddleCannotPassOnOrReplayAHandshake(t *testing.T) {
	r, victim := newRoom(t), &tap{}
	ann := r.serve("ann")
	middle, up := r.bare(ann)
	r.join("bob", "bare")
	var down transport.Link
	for range 20 {
		r.step()
		for _, ev := range middle.Poll(nil) {
			switch ev.Kind {
			case transport.Connected:
				down = ev.Link
			case transport.Message:
				require.NoError(t, middle.Send(up+down-ev.Link, transport.Reliable, ev.Data))
			}
		}
	}
	assert.ErrorIs(t, ann.errOf(session.Refused), session.ErrCode)
	r.together(ann)

	cat := r.join("cat", "ann", victim.install)
	r.run(second)
	r.forget()
	node, link := r.bare(ann)
	for _, ev := range victim.sent {
		require.NoError(t, node.Send(link, transport.Reliable, ev.Data))
	}
	r.run(second)
	assert.ErrorIs(t, ann.errOf(session.Refused), session.ErrCode)
	r.together(ann, cat)
}

func privateKeyOf(t *testing.T, name string) *ecdh.PrivateKey {
	text, err := keyOf(name).MarshalText()
	require.NoError(t, err)
	secret, err := hex.AppendDecode(nil, text)
	require.NoError(t, err)
	key, err := ecdh.X25519().NewPrivateKey(secret)
	require.NoError(t, err)
	return key
}

func TestKnowingTheCodeIsNotEnoughToShakeHandsAsAnother(t *testing.T) {
	r := newRoom(t, func(c *session.Config) { c.Code = "ABC" })
	p := r.party("ann", "bob")
	impostor := trust.New(privateKeyOf(t, "eve"))
	impostor.Public = trust.New(privateKeyOf(t, "bob")).Public

	node, link := r.bare(p[0])
	r.inject(node, link, &wire.Hello{Protocol: wire.Protocol, Key: impostor.Public})
	reply, err := wire.Decode(node.Poll(nil)[0].Data)
	require.NoError(t, err)
	hello := reply.(*wire.Hello)
	info, _ := node.Info(link)
	ofCode, ofKey, err := impostor.Prove([]byte("ABC"), hello.Key, trust.Transcript(wire.Nonce{}, hello.Nonce, info.Binding))
	require.NoError(t, err)
	r.inject(node, link, &wire.Proof{OfCode: ofCode, OfKey: ofKey, Advert: wire.Advert{ID: p[1].ID(), Session: "game"}})
	assert.ErrorIs(t, p[0].errOf(session.Refused), trust.ErrKey)
	r.together(p...)
}

// line is ann, who hosts; bob beneath her, with a tap; and cat beneath him.
func line(t testing.TB) (r *room, ann, cat *peer, bob *tap) {
	r, bob = newRoom(t, fanOut(1)), &tap{}
	ann, _ = r.serve("ann"), r.join("bob", "ann", bob.install)
	r.run(200 * ms)
	cat = r.join("cat", "bob")
	r.run(300 * ms)
	r.together(r.peers...)
	r.forget()
	return r, ann, cat, bob
}

func TestARelayCannotSpeakAsAMemberBeneathIt(t *testing.T) {
	r, ann, cat, bob := line(t)
	join, up := last[*wire.Join](t, bob)

	r.say(cat, ann, "once")
	r.run(60 * ms)
	cats, _ := last[*wire.Sealed](t, bob)
	r.say(r.peers[1], ann, "from bob")
	forged, _ := last[*wire.Sealed](t, bob)
	forged.From = cats.From
	r.inject(bob, up, forged)
	r.inject(bob, up, cats)

	// Nor can it end cat's membership by joining in her name, with her Join or a new one.
	r.inject(bob, up, join)
	join.Claim.Ticket.Version++
	r.inject(bob, up, join)
	r.run(second)
	assert.Equal(t, []string{"message from cat: once", "message from bob: from bob"}, r.story(ann))
	r.together(r.peers...)
}

func TestAMemberCannotReportAnothersChildGone(t *testing.T) {
	r, bob := newRoom(t), &tap{}
	ann, _, _ := r.serve("ann"), r.join("bob", "ann", bob.install), r.join("cat", "ann")
	spy := &tap{}
	r.join("dan", "ann", spy.install)
	r.run(second)
	r.forget()
	_, up := last[*wire.Join](t, bob)
	dans, _ := last[*wire.Join](t, spy)
	for serial := range uint64(6) {
		r.inject(bob, up, &wire.Gone{Serial: serial, Via: dans.Claim.Nonce, Left: true})
	}
	assert.Empty(t, r.story(ann))
}

func TestIdleStrangersAreBoundedAndCannotKeepAFriendOut(t *testing.T) {
	r := newRoom(t)
	ann, node := r.serve("ann"), r.Listen("bare")
	open := func() (n int) {
		node.Poll(nil)
		for link := range transport.Link(1001) {
			if _, ok := node.Info(link); ok {
				n++
			}
		}
		return n
	}
	for range 1000 {
		node.Dial("ann")
	}
	r.run(100 * ms)
	assert.Equal(t, 128, open())
	bob := r.join("bob", "ann")
	r.run(200 * ms)
	r.together(ann, bob)
	r.run(4 * second)
	assert.Zero(t, open())
}

func TestMalformedInputDropsThatPeerWithAReason(t *testing.T) {
	for reason, data := range map[string][]byte{
		"a greeting of 5000 bytes": make([]byte, 5000),
		"unknown kind 200":         {200},
		"cut short":                wire.Append(nil, &wire.Hello{Protocol: wire.Protocol})[:9],
		"*wire.Gone out of turn":   wire.Append(nil, &wire.Gone{}),
	} {
		r := newRoom(t)
		ann, bob := r.serve("ann"), r.join("bob", "ann")
		node, link := r.bare(ann)
		require.NoError(t, node.Send(link, transport.Reliable, data))
		r.run(200 * ms)
		assert.ErrorContains(t, node.Poll(nil)[0].Err, reason)
		assert.ErrorIs(t, ann.errOf(session.Refused), transport.ErrMalformed)
		r.together(ann, bob)
	}
}

// FuzzRelay has a member in good standing send anything to its parent and its
// child. Neither may panic, and the host must still admit a newcomer.
func FuzzRelay(f *testing.F) {
	_, _, _, bob := line(f)
	for _, ev := range bob.sent {
		f.Add(ev.Data, ev.Data)
	}
	for _, m := range []wire.Message{&wire.Move{Serial: 3, Parent: 1}, &wire.Detached{Lost: true}, &wire.Invite{}, &wire.Gone{Serial: 3}} {
		f.Add(wire.Append(nil, m), wire.Append(nil, &wire.Rival{Addr: strings.Repeat("a", 9)}))
	}
	f.Fuzz(func(t *testing.T, down, up []byte) {
		r, ann, _, bob := line(t)
		_, parent := last[*wire.Join](t, bob)
		_, child := last[*wire.Update](t, bob)
		_ = bob.Send(child, transport.Reliable, down) // either may be too large
		_ = bob.Send(parent, transport.Reliable, up)
		r.run(500 * ms)
		r.peers[1].Stop()
		dan := r.join("dan", "ann")
		r.run(3 * second)
		assert.Equal(t, ann.ID(), dan.Host())
	})
}
