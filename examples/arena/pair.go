package main

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/mdns"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/lag"
	"github.com/hinterland/hinterland/netcode/transport/quic"
)

// pair plays with whoever has the same code. It finds them at the addresses
// given, or else by multicast DNS, unless it listens on loopback alone.
func pair(ctx context.Context, o options) error {
	endpoint, err := quic.Listen(cmp.Or(o.listen, ":0"))
	if err != nil {
		return err
	}
	defer endpoint.Close()
	key := session.NewKey()
	cfg := session.Config{
		Transport: endpoint, Code: o.code, Key: key, Name: cmp.Or(o.name, key.ID().String()[:6]), FanOut: o.fanOut,
		Discovery: session.Addresses(strings.Fields(strings.ReplaceAll(o.peers, ",", " "))),
	}
	if local, _ := netip.ParseAddrPort(endpoint.Addr()); o.peers == "" && !local.Addr().IsLoopback() {
		lan, err := mdns.New(endpoint.Addr())
		if err != nil {
			return err
		}
		defer lan.Close()
		cfg.Discovery = lan
	}
	w := &window{ctx: ctx}
	w.peer, err = newPeer(cfg, o.bots, func(t transport.Transport) transport.Transport {
		w.network = lag.Wrap(t, uint64(time.Now().UnixNano()), nil)
		w.network.SetConditions(o.added)
		return w.network
	})
	if err != nil {
		return err
	}
	defer w.peer.session.Stop()
	fmt.Println("Pairing at", endpoint.Addr())
	w.client = w.peer.client
	return w.open()
}
