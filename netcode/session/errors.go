package session

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/transport"
)

// Why a peer was refused, or why a stay ended. Test with errors.Is. What a peer
// wrote is quoted in them, so they are safe to print.
var (
	ErrCode        = trust.ErrCode
	ErrProtocol    = errors.New("different protocol version")
	ErrVersion     = errors.New("different game version")
	ErrSession     = errors.New("different session")
	ErrSameKey     = errors.New("the peer has the same key")
	ErrVetoed      = errors.New("refused by the game")
	ErrFull        = errors.New("session is full")
	ErrKicked      = errors.New("removed by the host")
	ErrReplaced    = errors.New("the same key has joined from elsewhere")
	ErrLeft        = errors.New("left the session")
	ErrHostChanged = errors.New("the host has changed")
	ErrHostLost    = errors.New("host is lost")
	ErrNoSuccessor = errors.New("no successor could be reached")
)

// Errors of Session's methods.
var (
	ErrNoMember = errors.New("no other member has that ID")
	ErrNotHost  = errors.New("this peer is not the host")
)

// Reasons for ending a link that the game need not hear of.
var (
	errBusy  = errors.New("try again")
	errDone  = errors.New("link is not needed")
	errMoved = errors.New("moved to another parent")
)

// refusals are the reasons that trying again soon will not change.
func refusals() []error {
	return []error{ErrCode, ErrProtocol, ErrVersion, ErrSession, ErrSameKey, ErrVetoed, ErrFull, transport.ErrMalformed}
}

func isRefusal(err error) bool {
	for _, refusal := range refusals() {
		if errors.Is(err, refusal) {
			return true
		}
	}
	return false
}

// parseReason recovers an error from its text, which is how reasons travel.
func parseReason(reason string) error {
	for _, known := range append(refusals(), ErrKicked, ErrReplaced, ErrLeft, errBusy, errDone, errMoved, transport.ErrTimeout) {
		if reason == known.Error() {
			return known
		}
		if detail, ok := strings.CutPrefix(reason, known.Error()+": "); ok {
			return fmt.Errorf("%w: %q", known, detail)
		}
	}
	return &transport.ClosedError{Reason: reason}
}

func malformed(why error) error { return fmt.Errorf("%w: %w", transport.ErrMalformed, why) }
