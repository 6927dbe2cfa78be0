package transport

import (
	"errors"
	"fmt"
)

// Errors of Send.
var (
	// ErrNoLink is a link that has ended, or that Poll has yet to report Connected.
	ErrNoLink = errors.New("link is not connected")
	// ErrTooLarge is data past MaxMessage or MaxDatagram.
	ErrTooLarge = errors.New("too large")
	// ErrFull is back-pressure: the message was not queued, so send it again later.
	ErrFull = errors.New("send queue is full")
)

// Reasons for a Disconnected event, besides [ClosedError]. Test with errors.Is.
var (
	// ErrUnreachable is a Dial that failed.
	ErrUnreachable = errors.New("address is unreachable")
	// ErrTimeout is a link that was lost with no goodbye. Dialling again may work.
	ErrTimeout = errors.New("peer stopped answering")
	// ErrMalformed is something that no correct peer would send.
	ErrMalformed = errors.New("peer sent malformed data")
)

// ClosedError says that the peer ended the link on purpose.
type ClosedError struct {
	// Reason is the peer's own text, and may hold any bytes.
	Reason string
}

// Error quotes the reason, which makes it safe to print.
func (e *ClosedError) Error() string {
	return fmt.Sprintf("closed by the peer: %q", e.Reason)
}
