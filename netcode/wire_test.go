package netcode

import (
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// rehearse plays a script that uses every part of the format, and calls each
// after every tick.
func rehearse(t testing.TB, each func(*rig)) *rig {
	r := newRig(t, door(1))
	walker, chest, doomed := r.spawn(avatar), r.spawn(wolf), r.spawn(ball)
	must(t, walker.SetOwner(r.link))
	for tick := range 16 {
		walker.SetFloat(posX, 0.37*float64(tick)+0.004*float64(tick*tick))
		walker.SetFloat(heading, -0.05*float64(tick))
		switch tick {
		case 3:
			must(t, chest.SetBlob([]byte("gold")))
		case 6:
			must(t, chest.SetBlob([]byte(strings.Repeat("silver ", 30))))
		case 9:
			doomed.Despawn()
			walker.SetRef(target, chest.ID())
		case 10:
			r.link.SetInterval(walker, 2)
		case 14:
			r.link.SetInterval(walker, 1)
		case 12:
			chest.SetFloat(posX, -9)
			chest.Teleport()
		}
		r.run(1)
		each(r)
	}
	return r
}

func TestTheWireFormatIsStable(t *testing.T) {
	var got strings.Builder
	r := rehearse(t, func(r *rig) { fmt.Fprintf(&got, "snapshot %x\nack %x\n", r.snapshot, r.receiver.Ack(nil)) })
	fmt.Fprintf(&got, "hello %x\ninput %x\n", hello(r.sender.schema), sampleInput().append(nil))
	path := fmt.Sprintf("testdata/wire%d.txt", wireVersion)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got.String()), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, strings.Fields(string(want)), strings.Fields(got.String()))
}

func sampleInput() *input {
	return &input{stamp: 77, ack: []byte{0x80}, commands: []Command{
		{Tick: 200, Data: []byte("ab"), Seen: 188.25}, {Tick: 199, Data: []byte("ab"), Seen: 187.25}, {Tick: 198, Seen: 186.5}}}
}

func TestInputSurvivesItsEncoding(t *testing.T) {
	var got input
	require.NoError(t, got.parse(sampleInput().append(nil)))
	require.Equal(t, sampleInput(), &got)
}

func TestATruncatedOrPaddedSnapshotIsRefusedAndChangesNothing(t *testing.T) {
	mirror := NewReceiver(testSchema(t, door(1)), ReceiverConfig{})
	r := rehearse(t, func(r *rig) {
		before := hex.EncodeToString(mirror.Ack(nil))
		for n := range r.snapshot {
			require.ErrorIs(t, mirror.Receive(0, r.snapshot[:n]), ErrMalformed)
		}
		require.ErrorContains(t, mirror.Receive(0, append(slices.Clone(r.snapshot), 0)), "after its end")
		require.Equal(t, before, hex.EncodeToString(mirror.Ack(nil)))
		require.NoError(t, mirror.Receive(r.sender.Tick(), r.snapshot))
	})
	mirror.Update(100)
	requireSame(t, r.link, mirror)
	require.ErrorContains(t, mirror.Receive(0, make([]byte, MaxSnapshot+1)), "993 bytes")
	require.ErrorContains(t, newRig(t).link.Ack(mirror.Ack(nil)), "only 0 were sent")
}

// FuzzSnapshot puts two arbitrary datagrams into the middle of a true stream.
func FuzzSnapshot(f *testing.F) {
	var stream [][]byte
	schema := rehearse(f, func(r *rig) { stream = append(stream, slices.Clone(r.snapshot)) }).sender.schema
	for i := range len(stream) - 1 {
		f.Add(uint8(i), stream[i], stream[i+1])
	}
	f.Fuzz(func(t *testing.T, at uint8, first, second []byte) {
		r, live := NewReceiver(schema, ReceiverConfig{}), map[*Ghost]bool{}
		for now, msg := range slices.Insert(slices.Clone(stream), int(at)%len(stream), first, second) {
			if err := r.Receive(int64(now), msg); err != nil {
				require.ErrorIs(t, err, ErrMalformed)
			}
			for _, ev := range r.Update(int64(now)) {
				require.Equal(t, ev.Kind != Spawned, live[ev.Ghost])
				live[ev.Ghost] = ev.Kind != Despawned
			}
		}
	})
}

func FuzzAck(f *testing.F) {
	rehearse(f, func(r *rig) { f.Add(r.receiver.Ack(nil)) })
	f.Fuzz(func(t *testing.T, msg []byte) {
		r := rehearse(t, func(r *rig) { r.loseAcks = r.sender.Tick() > 4 })
		if err := r.link.Ack(msg); err != nil {
			require.ErrorIs(t, err, ErrMalformed)
		}
		r.loseAcks = false
		r.run(20)
		requireSame(t, r.link, r.receiver)
	})
}

// FuzzServerAndClient sends arbitrary data each way in a running game.
func FuzzServerAndClient(f *testing.F) {
	f.Add(true, sampleInput().append(nil), []byte{})
	g := newGame(f, steady, ServerConfig{})
	g.stick = 1
	g.run(10)
	f.Add(true, g.client.datagram, g.server.datagram)
	f.Add(false, []byte("Gup"), []byte("Gdown"))
	f.Fuzz(func(t *testing.T, datagram bool, up, down []byte) {
		g, how := newGame(t, steady, ServerConfig{}), transport.Reliable
		if datagram {
			how = transport.Unreliable
		}
		_ = g.client.transport.Send(g.client.link, how, up) // Too large is as good as malformed.
		_ = g.server.transport.Send(g.peer.conn, how, down)
		g.run(20)
		require.Equal(t, g.err != nil, g.peer.gone, "both ends agree whether the link stands")
	})
}

func TestAClientOfWireVersion1IsRefused(t *testing.T) {
	old, err := os.ReadFile("testdata/wire1.txt")
	require.NoError(t, err)
	require.Contains(t, string(old), "hello 48")
	require.NotContains(t, string(old), fmt.Sprintf("hello %x", hello(testSchema(t, door(1)))))
}
