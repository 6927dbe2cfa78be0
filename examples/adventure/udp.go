//go:build !js

package main

import (
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/quic"
)

// listenUDP returns a transport for the local network. With no address it only dials.
func listenUDP(addr string) (transport.Transport, error) {
	if addr == "" {
		return quic.NewClient(), nil
	}
	return quic.Listen(addr)
}
