package world

import (
	"errors"

	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/save"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Errors that calls and events wrap. Of an error from another peer only the text
// comes, so errors.Is matches it to any error whose text it contains.
var (
	// ErrStale reports an Item that has unloaded, or been taken or destroyed.
	ErrStale = live.ErrStale
	// ErrNotLoaded reports an item, group or tile that must be in memory and is not.
	ErrNotLoaded = live.ErrNotLoaded
	// ErrNoScript reports an item that lacks the script or action asked for.
	ErrNoScript = catalog.ErrNoScript
	// ErrOtherWorld reports a profile that was played on another Source.
	ErrOtherWorld = errors.New("the profile belongs to another world")
	// ErrBacklog reports a change refused because the store has fallen far behind.
	ErrBacklog = save.ErrBacklog
	// ErrMirror reports a change to what another player owns, or one made by a mirror's hook.
	ErrMirror = live.ErrMirror
	// ErrInterrupted reports a save or an action in co-op whose outcome is not known,
	// because a peer was lost or did not answer in 20 s. It happens whole or not at
	// all, and at most once, but may yet: look at the target before sending it again.
	ErrInterrupted = seam.ErrInterrupted
	// ErrPlayerTaken reports a player ID that is in the world already, here or on another peer.
	ErrPlayerTaken = errors.New("the player is in the world already")
	// ErrClosed reports a World that has been closed.
	ErrClosed = errors.New("the world is closed")
)
