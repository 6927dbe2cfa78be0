//go:build !js

package launch

import (
	"net"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/quic"
)

func (g *Game) listenUDP(s *session.Config, o Options, hasStore bool) (err error) {
	switch {
	case o.Host != "":
		s.Transport, err = quic.Listen(o.Host)
	case hasStore:
		s.Transport, err = quic.Listen(anyPortToward(o.Join))
	default:
		s.Transport = quic.NewClient()
	}
	if err == nil {
		g.held = append(g.held, s.Transport)
	}
	return err
}

// anyPortToward returns where a guest should listen: on loopback if its host is there.
func anyPortToward(host string) string {
	name, _, _ := net.SplitHostPort(host) // Join reports a bad address
	if name == "localhost" || net.ParseIP(name).IsLoopback() {
		return net.JoinHostPort(name, "0")
	}
	return ":0"
}
