package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/transport"
)

// Why a peer was refused, or why a member left. Test with errors.Is. What a peer
// wrote is quoted in them, so they are safe to print.
var (
	// ErrCode is a peer with another Config.Code.
	ErrCode = trust.ErrCode
	// ErrProtocol is a peer whose Hinterland speaks another protocol.
	ErrProtocol = errors.New("different protocol version")
	// ErrVersion is a peer with another Config.Version.
	ErrVersion = errors.New("different game version")
	// ErrSession is a peer with another Config.Session.
	ErrSession = errors.New("different session")
	// ErrSameKey is a peer with our own Config.Key, or this peer itself.
	ErrSameKey = errors.New("the peer has the same key")
	// ErrVetoed is a no from Config.Connect, Accept or Merge, on either side.
	ErrVetoed = errors.New("refused by the game")
	// ErrFull is a join past the host's Config.MaxMembers.
	ErrFull = errors.New("session is full")
	// ErrKicked comes with the reason given to [Session.Kick].
	ErrKicked = errors.New("removed by the host")
	// ErrReplaced stops a peer whose key a newer process has joined with.
	ErrReplaced = errors.New("the same key has joined from elsewhere")
	// ErrLeft is a member that said goodbye.
	ErrLeft = errors.New("left the session")
	// ErrHostChanged is why every member has Left when another peer becomes the host.
	ErrHostChanged = errors.New("the host has changed")
	// ErrHostLost is why a member that chose to Leave did so.
	ErrHostLost = errors.New("host is lost")
	// ErrNoSuccessor is an election that outlasted Config.Patience.
	ErrNoSuccessor = errors.New("no successor could be reached")
)

// Errors of Session's methods.
var (
	// ErrNoMember is an ID that is not a member's, or is this peer's own.
	ErrNoMember = errors.New("no other member has that ID")
	// ErrNotHost is a call that only the host may make.
	ErrNotHost = errors.New("this peer is not the host")
)

// ErrBusy reports a join that failed only for now, as when the member asked is between hosts.
var ErrBusy = errors.New("try again")

// Reasons for ending a link that the game need not hear of.
var (
	errDone  = errors.New("link is not needed")
	errMoved = errors.New("moved to another parent")
)

// refusals are the reasons that trying again soon will not change.
func refusals() []error {
	return []error{ErrCode, ErrProtocol, ErrVersion, ErrSession, ErrSameKey, ErrVetoed, ErrFull, transport.ErrMalformed}
}

func isRefusal(err error) bool {
	return slices.ContainsFunc(refusals(), func(refusal error) bool { return errors.Is(err, refusal) })
}

// parseReason recovers an error from its text, which is how reasons travel. So
// those texts are part of the protocol.
func parseReason(reason string) error {
	for _, known := range append(refusals(), ErrKicked, ErrReplaced, ErrLeft, ErrBusy, errDone, errMoved, transport.ErrTimeout) {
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
