package launch

import (
	"errors"

	"github.com/hinterland/hinterland/netcode/session"
)

func (*Game) listenUDP(*session.Config, Options, bool) error {
	return errors.New("a browser can meet others only at a rendezvous: give its URL")
}
