package main

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/simlan"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

func TestPeersPlayThroughARelayAndOutlastTheirHost(t *testing.T) {
	const bots = 2
	net, random := simnet.New(1), rand.NewChaCha8([32]byte{})
	net.SetConditions(transport.Conditions{Delay: 20 * time.Millisecond})
	lan := simlan.New(net)
	var peers []*peer
	var nodes []*simnet.Node
	play := func(seconds int) {
		for range seconds * tickRate {
			net.Advance(time.Second / tickRate)
			for _, p := range peers {
				require.NoError(t, p.update(net.Now()))
			}
		}
		for _, p := range peers {
			require.NotNil(t, p.client.me)
			require.Len(t, everyone(p.client.view()), len(peers)+bots)
		}
	}
	for i, name := range []string{"ann", "bob", "cat"} {
		node := net.Listen(name)
		p, err := newPeer(session.Config{
			Transport: node, Discovery: lan.At(node), Code: "code", Name: name, FanOut: 1, Priority: uint8(9 - i), Rand: random,
		}, bots, func(t transport.Transport) transport.Transport { return t })
		require.NoError(t, err)
		peers, nodes = append(peers, p), append(nodes, node)
		play(3)
	}
	tree := peers[2].tree()
	require.Len(t, tree, 3)
	assert.Regexp(t, `^ann +server`, tree[0])
	assert.Regexp(t, `^  bob +relay +40 ms`, tree[1])
	assert.Regexp(t, `^    cat \(you\)`, tree[2])

	nodes[0].Crash()
	peers = slices.Delete(peers, 0, 1)
	play(5)
	assert.Regexp(t, `^bob +server`, peers[1].tree()[0])
}
