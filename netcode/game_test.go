package netcode

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

const frame = time.Second / 60

// game is a Server and a Client on a simulated network. The player's avatar
// walks by its command's first byte, in tenths.
type game struct {
	t      testing.TB
	net    *simnet.Network
	server *Server
	client *Client
	peer   *Peer
	hero   *Original

	stick    byte
	input    func(tick int64) // runs in the client's Input
	simulate func(Command)    // runs in the server's tick
	news     []PeerEvent
	events   []Event
	err      error
}

func walk(s *State, c Command) {
	if s.Type() == ball {
		s.SetFloat(posX, s.Float(posX)+1)
	} else if len(c.Data) > 0 {
		s.SetFloat(posX, s.Float(posX)+float64(c.Data[0])/10)
	}
}

func newGame(t testing.TB, c transport.Conditions, config ServerConfig) *game {
	g := &game{t: t, net: simnet.New(1)}
	g.net.SetConditions(c)
	g.server = NewServer(g.net.Listen("server"), testSchema(t), config)
	g.client = Dial(g.net.Listen("client"), "server", testSchema(t), ClientConfig{
		Input: func(tick int64) []byte {
			if g.input != nil {
				g.input(tick)
			}
			return []byte{g.stick}
		},
		Predict: func(ghost *Ghost, c Command) { walk(&ghost.State, c) },
	})
	g.run(180)
	require.NoError(t, g.err)
	return g
}

func (g *game) spawn(typ int, tag string) *Original {
	o, err := g.server.Sender().Spawn(typ, []byte(tag))
	require.NoError(g.t, err)
	require.NoError(g.t, o.SetOwner(g.peer.Link()))
	require.NoError(g.t, g.peer.Link().Show(o))
	return o
}

func (g *game) serve() {
	for _, ev := range g.server.Poll() {
		g.news = append(g.news, ev)
		if g.peer == nil {
			g.peer = ev.Peer
			g.hero = g.spawn(avatar, "")
		}
	}
	if g.peer != nil {
		for o := range g.server.Sender().Ghosts() {
			if o.Type() != wolf {
				walk(&o.State, g.peer.Command())
			}
		}
		if g.simulate != nil {
			g.simulate(g.peer.Command())
		}
	}
	g.server.Flush()
}

func (g *game) play() {
	events, err := g.client.Update()
	g.events, g.err = append(g.events, events...), err
}

func (g *game) run(frames int) {
	for range frames {
		g.serve()
		g.play()
		g.net.Advance(frame)
	}
}

func (g *game) me() *Ghost {
	me := g.client.Ghost(g.hero.ID())
	require.NotNil(g.t, me)
	return me
}

// repeats runs some frames, and counts the ticks for which the server had no command.
func (g *game) repeats(frames int) (n int) {
	for range frames {
		g.run(1)
		if g.peer.Command().Repeated {
			n++
		}
	}
	return n
}

var (
	steady = transport.Conditions{Delay: 50 * time.Millisecond}
	rough  = transport.Conditions{Delay: 60 * time.Millisecond, Jitter: 50 * time.Millisecond, Loss: 0.05, Duplicate: 0.05}
)
