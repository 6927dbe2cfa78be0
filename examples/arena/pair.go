package main

import (
	"cmp"
	"context"
	"errors"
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

// pairing is the flags for playing peer to peer.
type pairing struct {
	code, listen, peers, name string
	fanOut                    int
}

func (p pairing) check(o options) error {
	switch {
	case p.code == "" && p != pairing{}:
		return errors.New("-listen, -peers, -name and -fanout need -pair")
	case p.code != "" && o.serve+o.join != "":
		return errors.New("-pair cannot go with -serve or -join")
	case p.peers != "" && p.listen == "":
		return errors.New("-peers needs -listen, so that the others can reach you")
	}
	return nil
}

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
