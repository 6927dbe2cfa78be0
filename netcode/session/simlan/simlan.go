// Package simlan is discovery on a [simnet.Network]: a peer sees the adverts of
// the running nodes that it can exchange packets with.
package simlan

import (
	"slices"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

// LAN holds the adverts of one network.
type LAN struct {
	net   *simnet.Network
	peers []*peer
}

// New returns a LAN with no adverts.
func New(net *simnet.Network) *LAN { return &LAN{net: net} }

// At returns the Discovery for a node. It replaces any earlier one at the same
// address, as a restarted process would.
func (l *LAN) At(node *simnet.Node) session.Discovery {
	p := &peer{lan: l, node: node}
	l.peers = append(slices.DeleteFunc(l.peers, func(old *peer) bool { return old.node.Addr() == node.Addr() }), p)
	return p
}

type peer struct {
	lan    *LAN
	node   *simnet.Node
	advert session.Advert
}

func (p *peer) Advertise(a session.Advert) { p.advert = a }

func (p *peer) Browse(found []session.Advert) []session.Advert {
	net, here := p.lan.net, p.node.Addr()
	for _, other := range p.lan.peers {
		if there := other.advert.Addr; there != "" && other != p && net.Reaches(here, there) && net.Reaches(there, here) {
			found = append(found, other.advert)
		}
	}
	return found
}
