package session_test

import (
	"net"
	"sync/atomic"
	"testing"
	"time"

	wires "github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/quic"
)

// quicNet carries packets in memory, so that sessions run over real QUIC in a synctest bubble.
type quicNet struct {
	wires.PerfectRouter
	t     *testing.T
	hosts byte
	down  atomic.Bool
}

type quicPeer struct {
	*session.Session
	addr  string
	kinds []session.EventKind
}

func (n *quicNet) SendPacket(p wires.Packet) error {
	if !n.down.Load() {
		_ = n.PerfectRouter.SendPacket(p) // a packet for nobody is lost
	}
	return nil
}

func (n *quicNet) add(cfg session.Config) *quicPeer {
	n.hosts++
	conn := wires.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 1, n.hosts).To4(), Port: 7}, n)
	n.AddNode(conn.LocalAddr(), conn)
	endpoint, err := quic.Serve(conn)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { assert.NoError(n.t, endpoint.Close()) })
	cfg.Transport = endpoint
	s, err := session.New(cfg)
	require.NoError(n.t, err)
	return &quicPeer{Session: s, addr: endpoint.Addr()}
}

// run updates some peers. The games of the others are stalled.
func (n *quicNet) run(d time.Duration, peers ...*quicPeer) {
	for range d / (20 * ms) {
		time.Sleep(20 * ms)
		for _, p := range peers {
			for _, ev := range p.Update(time.Now()) {
				p.kinds = append(p.kinds, ev.Kind)
			}
		}
	}
}
