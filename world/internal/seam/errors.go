package seam

import (
	"errors"
	"strings"
)

// ErrInterrupted is world.ErrInterrupted.
var ErrInterrupted = errors.New("a peer did not answer")

// RemoteError is an error from another peer, of which only the text has come.
type RemoteError string

func (e RemoteError) Error() string { return string(e) }

// Is matches an error whose text it has, so that errors.Is works as it does in solo play.
func (e RemoteError) Is(target error) bool {
	return target.Error() != "" && strings.Contains(string(e), target.Error())
}
