// Package fault has the errors that package world exports, and carries any error
// between peers so that errors.Is answers as it does in solo play.
package fault

import (
	"fmt"
	"hash/fnv"
	"slices"
)

// The errors. Package world explains them.
var (
	ErrStale          = own("the item is no longer live")
	ErrNotLoaded      = own("not loaded")
	ErrNoScript       = own("the item has no such script")
	ErrBacklog        = own("too many changes are waiting to be saved")
	ErrMirror         = own("another player owns it; send it an action")
	ErrInterrupted    = own("a peer did not answer")
	ErrNoLayer        = own("no layer")
	ErrUnexpectedTile = own("the cell does not hold what was expected")
	ErrGone           = own("gone")
	ErrNotFound       = own("not to be found")
	ErrLimit          = own("over the limit")
	ErrCycle          = own("an item cannot lie within itself")
)

// sentinel has a type of its own, so that no error of a game's can be taken for one.
type sentinel struct{ text string }

func own(text string) error { return &sentinel{text} }

func (s *sentinel) Error() string { return s.text }

// maxCauses bounds the wrapped errors that cross with one.
const maxCauses = 64

// Remote is an error as another peer has it.
type Remote struct {
	Text string
	// Causes has a hash of the type and text of the error, and of each that it wraps.
	Causes []uint64
}

// ToRemote returns what crosses the network of an error. It is nil for nil.
func ToRemote(err error) *Remote {
	if err == nil {
		return nil
	}
	r := &Remote{Text: err.Error()}
	r.add(err)
	return r
}

func (r *Remote) add(err error) {
	if err == nil || len(r.Causes) >= maxCauses {
		return
	}
	r.Causes = append(r.Causes, identity(err))
	switch wrapper := err.(type) { //nolint:errorlint // this is the unwrapping
	case *Remote:
		r.Causes = append(r.Causes, wrapper.Causes...)
	case interface{ Unwrap() error }:
		r.add(wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		for _, cause := range wrapper.Unwrap() {
			r.add(cause)
		}
	}
}

func identity(err error) uint64 {
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%T %s", err, err.Error())
	return sum.Sum64()
}

func (r *Remote) Error() string { return r.Text }

// Is reports whether the original was or wrapped an error of the same type and text as target.
func (r *Remote) Is(target error) bool { return slices.Contains(r.Causes, identity(target)) }

// Err returns r as an error, which is nil if r is.
func (r *Remote) Err() error {
	if r == nil {
		return nil
	}
	return r
}
