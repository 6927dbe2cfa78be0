// Package store defines where a world keeps its profile: ordered keys and
// bytes, changed by atomic commits. It knows nothing of what the bytes mean.
package store

import (
	"context"
	"errors"
	"fmt"
)

// Limits that every Store accepts. A commit past them fails with ErrTooLarge.
const (
	MaxKeySize   = 4 << 10
	MaxValueSize = 256 << 20
)

// Errors that a Store wraps, so that callers need not know its backend.
var (
	// ErrClosed is any call after Close.
	ErrClosed = errors.New("store is closed")
	// ErrDamaged is data that is not as it was committed. Trying again will not help.
	ErrDamaged = errors.New("saved data is damaged")
	// ErrFull is a full disk or quota. The commit can be repeated once there is room.
	ErrFull = errors.New("no room left to save")
	// ErrLocked is a profile that something else has open.
	ErrLocked = errors.New("profile is in use by another program")
	// ErrReadOnly is a Commit to a store that was opened only for reading.
	ErrReadOnly = errors.New("store is read-only")
	// ErrTooLarge is a write past MaxKeySize or MaxValueSize.
	ErrTooLarge = errors.New("key or value is too large")
	// ErrEmptyKey is a write to the key "".
	ErrEmptyKey = errors.New("key is empty")
)

// Entry is what a Store holds under one key.
type Entry struct {
	Key string
	// Value is nil if there is none. It belongs to the caller.
	Value []byte
	// Err wraps ErrDamaged if the store cannot vouch for this key's value, or
	// for its absence. Other keys may still be sound.
	Err error
}

// Write is one change in a commit. A nil Value deletes the key.
type Write struct {
	Key   string
	Value []byte
}

// Store holds one profile. Its methods may block, and are safe to call from
// several goroutines; a world calls them only from its workers.
//
// The interface is final.
type Store interface {
	// Read returns an Entry for each key, in order, all from one commit.
	Read(ctx context.Context, keys []string) ([]Entry, error)

	// Commit applies all the writes or none, and returns once they are durable.
	// The last write to a key wins. Commit keeps no reference to its argument.
	// After an error the commit may or may not have happened; repeating it is safe.
	Commit(ctx context.Context, writes []Write) error

	// Scan visits the keys that start with prefix in byte order, all from one
	// commit. Damage is an Entry with Err set, and the scan goes on if it can.
	// An error from visit ends the scan and is returned. visit must not call
	// the Store.
	Scan(ctx context.Context, prefix string, visit func(Entry) error) error

	// Close releases the store. Later calls fail with ErrClosed; closing twice is harmless.
	Close() error
}

// CheckWrites returns the error that a Commit of writes owes for an empty key
// or for going past the limits, or nil. It is for implementers of Store.
func CheckWrites(writes []Write) error {
	for i, w := range writes {
		switch {
		case w.Key == "":
			return fmt.Errorf("write %d: %w", i, ErrEmptyKey)
		case len(w.Key) > MaxKeySize:
			return fmt.Errorf("key %.40q... has %d bytes, over %d: %w", w.Key, len(w.Key), MaxKeySize, ErrTooLarge)
		case len(w.Value) > MaxValueSize:
			return fmt.Errorf("value of %q has %d bytes, over %d: %w", w.Key, len(w.Value), MaxValueSize, ErrTooLarge)
		}
	}
	return nil
}
