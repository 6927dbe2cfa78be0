package store

import "errors"

// ErrFenced is any call on a [Fenced] store whose place another writer has taken. Trying again will not help.
var ErrFenced = errors.New("this is no longer the profile's writer")

// Fenced is a Store that several machines can reach, and that only one at a time can write to.
// Its profile has one history, so a host that plays on it gives no guest a copy and merges no
// branch. A standby takes over instead. A wrapper of such a store must pass these methods on.
//
// The methods do not block. The interface is final.
type Fenced interface {
	Store
	// Identity is the same for each of the profile's writers.
	Identity() Identity
	// Standbys returns the addresses of the hosts that wait to take over.
	Standbys() []string
	// Err returns why the store cannot be written to now, or nil. If it wraps ErrFenced, that is for good.
	Err() error
}

// Identity is what the writers of a [Fenced] profile have in common.
type Identity struct {
	// History is random, and changes when the profile is replaced by another.
	History uint64
	// Secret is random, and lets a standby prove to guests that it is the same host.
	Secret [32]byte
}
