package wigroup

import "fmt"

// LoadState is where a group stands in its life:
//
//	Uninitialized → Loading → Loaded ⇄ PreparingToUnload → Unloading → Unloaded → Loading
type LoadState uint8

// The load states.
const (
	Uninitialized     LoadState = iota // never yet asked to load
	Loading                            // always finishes; new items wait
	Loaded                             // in use
	PreparingToUnload                  // works as Loaded does, while its items are asked for consent
	Unloading                          // past the point of no return
	Unloaded                           // empty, and may load again
)

var stateNames = [...]string{"Uninitialized", "Loading", "Loaded", "PreparingToUnload", "Unloading", "Unloaded"}

// String returns the constant's name.
func (s LoadState) String() string {
	if int(s) >= len(stateNames) {
		return fmt.Sprintf("LoadState(%d)", uint8(s))
	}
	return stateNames[s]
}

// CanBecome reports whether next may follow s.
func (s LoadState) CanBecome(next LoadState) bool {
	switch s {
	case Uninitialized, Unloaded:
		return next == Loading
	case Loading:
		return next == Loaded
	case Loaded:
		return next == PreparingToUnload
	case PreparingToUnload:
		return next == Loaded || next == Unloading
	case Unloading:
		return next == Unloaded
	}
	return false
}

// Usable reports whether a group in this state has all its items and takes new ones.
func (s LoadState) Usable() bool { return s == Loaded || s == PreparingToUnload }

// Absent reports whether a group in this state has nothing in memory.
func (s LoadState) Absent() bool { return s == Uninitialized || s == Unloaded }
