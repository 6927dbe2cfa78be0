package main

import (
	"errors"

	"github.com/hinterland/hinterland/netcode/transport"
)

func listenUDP(string) (transport.Transport, error) {
	return nil, errors.New("a browser can meet others only at a rendezvous: give its URL")
}
