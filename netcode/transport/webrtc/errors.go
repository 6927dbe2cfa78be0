package webrtc

import (
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/netcode/internal/signal"
)

// Why Listen or a link failed. Test with errors.Is. Each is a sentence that a player can
// act on, and [Advice] finds it in a longer error.
var (
	ErrNoRendezvous = errors.New("the rendezvous cannot be reached; check its address and your connection")
	ErrVersion      = errors.New("the rendezvous speaks another version; update the game, or ask its keeper to update the server")
	ErrBusy         = errors.New("the rendezvous is too busy; try again in a minute")
	ErrRoomFull     = errors.New("this game has as many players as the rendezvous allows; try again when one has left")
	ErrReplaced     = errors.New("the same player has connected from elsewhere; play there, or join with another profile")
	ErrRoomEmpty    = errors.New("nobody is playing with this code; check the code, and that the host is running and uses the same rendezvous")
	ErrGone         = errors.New("that player has left or is not answering; try again, or ask the host to restart")
	ErrNoPath       = errors.New("no way was found between your network and theirs; one may block UDP, so try another network or turn off a VPN")
	ErrRelayLimit   = errors.New("this game has used up its share of the relay; have everyone leave, and start again")

	errNoWebRTC = errors.New("this browser has WebRTC turned off; turn it on, or use another browser")
)

// Advice returns the sentence for a player that is within an error, or "" if it is not of this package.
func Advice(err error) string {
	for _, known := range []error{ErrVersion, ErrBusy, ErrRoomFull, ErrReplaced, ErrRoomEmpty, ErrGone, ErrNoPath, ErrRelayLimit, ErrNoRendezvous, errNoWebRTC} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	return ""
}

func errorFor(reason signal.Reason) error {
	switch reason {
	case signal.ServerFull, signal.TooFast:
		return ErrBusy
	case signal.RoomFull:
		return ErrRoomFull
	case signal.Replaced:
		return ErrReplaced
	case signal.Absent, signal.Declined:
		return ErrGone
	case signal.RelaySpent:
		return ErrRelayLimit
	}
	return fmt.Errorf("%w (%s)", ErrVersion, reason)
}
