package transporttest

import (
	"bytes"
	"errors"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
)

var checks = []struct {
	name string
	run  func(*rig)
}{
	{"MessagesArriveWholeOnceAndInOrder", messagesArrive},
	{"DatagramsArriveWhole", datagramsArrive},
	{"OversizedDataIsRefusedAndTheLinkLives", oversized},
	{"SendNeedsAConnectedLink", sendNeedsLink},
	{"AFullQueueRefusesAndLosesNothing", backPressure},
	{"DisconnectDeliversLastMessagesThenTheReason", goodbye},
	{"CloseTellsEveryPeer", closeTells},
	{"ADialToNowhereFails", dialNowhere},
	{"ADialCanBeCalledOff", dialCalledOff},
	{"InfoDescribesTheLink", describes},
}

func pattern(seed, size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = byte(seed + i + i>>8)
	}
	return b
}

func messagesArrive(r *rig) {
	a, b, out, in := r.pair()
	sizes := []int{0, 1, transport.MaxMessage, 0, 1200, 70_000, 3}
	for i, size := range sizes {
		data := pattern(i, size)
		require.NoError(r.T, a.Send(out, transport.Reliable, data))
		require.NoError(r.T, b.Send(in, transport.Reliable, data[:size/100]))
		clear(data) // Send took a copy
	}
	for i, size := range sizes {
		require.Truef(r.T, bytes.Equal(r.next(b, transport.Message).Data, pattern(i, size)), "message %d differs", i)
		require.Truef(r.T, bytes.Equal(r.next(a, transport.Message).Data, pattern(i, size/100)), "reply %d differs", i)
	}
	r.step()
	require.True(r.T, len(a.events)+len(b.events) == 0, "more arrived than was sent")
}

func datagramsArrive(r *rig) {
	for _, size := range []int{0, 1, transport.SafeDatagram} {
		a, b, out, _ := r.pair()
		r.until("a datagram", func() bool {
			data := pattern(size, size)
			require.NoError(r.T, a.Send(out, transport.Unreliable, data))
			clear(data)
			return b.index(transport.Datagram) >= 0
		})
		require.Truef(r.T, bytes.Equal(r.next(b, transport.Datagram).Data, pattern(size, size)), "a datagram of %d bytes differs", size)
	}
}

func oversized(r *rig) {
	a, b, out, _ := r.pair()
	err := a.Send(out, transport.Reliable, make([]byte, transport.MaxMessage+1))
	require.Truef(r.T, errors.Is(err, transport.ErrTooLarge), "an oversized message gave %v", err)
	err = a.Send(out, transport.Unreliable, make([]byte, transport.MaxDatagram+1))
	require.Truef(r.T, errors.Is(err, transport.ErrTooLarge), "an oversized datagram gave %v", err)
	require.NoError(r.T, a.Send(out, transport.Reliable, []byte("next")))
	require.True(r.T, string(r.next(b, transport.Message).Data) == "next", "the refused message was sent")
}

func sendNeedsLink(r *rig) {
	a, b, ended, _ := r.pair()
	a.Disconnect(ended, "")
	a.Disconnect(ended, "twice is harmless")
	dialling := a.Dial(b.Addr())
	require.Truef(r.T, dialling != ended, "link %d was used twice", ended)
	for _, link := range []transport.Link{0, ended, dialling, 1 << 40} {
		err := a.Send(link, transport.Reliable, nil)
		_, known := a.Info(link)
		require.Truef(r.T, errors.Is(err, transport.ErrNoLink) && !known, "link %d: Send gave %v, and Info %v", link, err, known)
	}
}

func backPressure(r *rig) {
	const size, tooMany = 256 << 10, 256
	a, b, out, _ := r.pair()
	b.paused = true
	sent := 0
	for ; ; sent++ {
		err := a.Send(out, transport.Reliable, pattern(sent, size))
		if errors.Is(err, transport.ErrFull) {
			break
		}
		require.NoError(r.T, err)
		require.Truef(r.T, sent < tooMany, "a peer that never polls was sent %d MiB", size*tooMany>>20)
		r.step()
	}
	b.paused = false
	r.until("room", func() bool { return a.Send(out, transport.Reliable, pattern(sent, size)) == nil })
	for i := range sent + 1 {
		require.Truef(r.T, bytes.Equal(r.next(b, transport.Message).Data, pattern(i, size)), "message %d differs", i)
	}
}

func (r *rig) closedWith(e *end) string {
	r.Helper()
	err := r.next(e, transport.Disconnected).Err
	closed, ok := errors.AsType[*transport.ClosedError](err)
	require.Truef(r.T, ok, "the link ended with %v, not a ClosedError", err)
	return closed.Reason
}

func goodbye(r *rig) {
	a, b, out, in := r.pair()
	reason := "\x1b[2J" + strings.Repeat("long ", 100)
	require.NoError(r.T, a.Send(out, transport.Reliable, pattern(1, 20_000)))
	require.NoError(r.T, b.Send(in, transport.Reliable, []byte("too late")))
	a.Disconnect(out, reason)
	require.True(r.T, r.closedWith(b) == reason[:transport.MaxReason], "the reason differs")
	require.True(r.T, len(b.events) == 1 && bytes.Equal(b.events[0].Data, pattern(1, 20_000)), "the last message was lost")
	require.True(r.T, len(a.events) == 0, "a link had events after Disconnect")
	_, known := b.Info(in)
	require.True(r.T, !known, "Info knows a link that has ended")
}

func closeTells(r *rig) {
	a, b, out, _ := r.pair()
	c := r.listen()
	r.connect(c, a)
	require.NoError(r.T, a.Send(out, transport.Reliable, []byte("last")))
	require.NoError(r.T, a.Close())
	r.closedWith(b)
	r.closedWith(c)
	require.True(r.T, len(b.events) == 1 && string(b.events[0].Data) == "last", "the last message was lost")
	link := a.Dial(b.Addr())
	require.True(r.T, r.next(a, transport.Disconnected).Link == link, "a Dial after Close did not fail")
}

func dialNowhere(r *rig) {
	if r.Nowhere == "" {
		r.Skip("the network names no vacant address")
	}
	a := r.listen()
	link := a.Dial(r.Nowhere)
	ev := r.next(a, transport.Disconnected)
	require.Truef(r.T, ev.Link == link && errors.Is(ev.Err, transport.ErrUnreachable), "link %d ended with %v", ev.Link, ev.Err)
}

func dialCalledOff(r *rig) {
	a, b := r.listen(), r.listen()
	a.Disconnect(a.Dial(b.Addr()), "never mind")
	r.connect(a, r.listen())
	require.True(r.T, len(a.events) == 0, "a link had events after Disconnect")
}

func describes(r *rig) {
	a, b, out, in := r.pair()
	require.NoError(r.T, a.Send(out, transport.Reliable, make([]byte, 100)))
	r.next(b, transport.Message)
	from, _ := a.Info(out)
	to, _ := b.Info(in)
	require.Truef(r.T, from.Remote == b.Addr() && !from.Inbound && from.Sent == 100, "the dialler has %+v", from)
	require.Truef(r.T, to.Remote == a.Addr() && to.Inbound && to.Received == 100, "the listener has %+v", to)
	require.True(r.T, bytes.Equal(from.Binding, to.Binding), "the ends of a link have different bindings")
	again, _ := r.connect(a, b)
	other, _ := a.Info(again)
	require.True(r.T, len(from.Binding) == 0 || !bytes.Equal(from.Binding, other.Binding), "two links have one binding")
}
