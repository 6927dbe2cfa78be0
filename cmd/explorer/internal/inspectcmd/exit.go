package inspectcmd

import (
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/store"
)

// The exit codes besides 0.
const (
	// ExitNo is a negative answer: nothing matched, or two profiles differ.
	ExitNo = 1
	// ExitFailed is a command that could not be carried out.
	ExitFailed = 2
	// ExitDamaged is a damaged profile. Whatever was printed may be incomplete.
	ExitDamaged = 3
	// ExitInUse is a profile that cannot be changed while a game has it open.
	ExitInUse = 4
)

// ExitError asks for an exit code. Commands return it as a pointer.
type ExitError struct {
	Code int
	// Err is what to tell the user.
	Err error
}

// Error is safe to print, though Err may quote a profile or a file.
func (e *ExitError) Error() string { return plain.Lines(e.Err.Error()) }
func (e *ExitError) Unwrap() error { return e.Err }

func exitf(code int, format string, args ...any) error {
	return &ExitError{code, fmt.Errorf(format, args...)}
}

// ExitCode returns the code that a program should exit with after any error, or 0 for nil.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Code
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, store.ErrLocked):
		return ExitInUse
	case errors.Is(err, store.ErrDamaged):
		return ExitDamaged
	}
	return ExitFailed
}
