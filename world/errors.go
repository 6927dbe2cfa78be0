package world

import (
	"errors"

	"github.com/hinterland/hinterland/world/internal/fault"
)

// Errors that calls and events wrap. An action's error from another peer matches, by
// errors.Is, any error with the same type and text as one that it wrapped there.
var (
	// ErrStale reports an Item that has unloaded, or been taken or destroyed.
	ErrStale = fault.ErrStale
	// ErrNotLoaded reports an item, group or tile that must be in memory and is not.
	ErrNotLoaded = fault.ErrNotLoaded
	// ErrNoScript reports an item that lacks the script or action asked for.
	ErrNoScript = fault.ErrNoScript
	// ErrOtherWorld reports a profile that was played on another Source.
	ErrOtherWorld = errors.New("the profile belongs to another world")
	// ErrBacklog reports a change refused because the store has fallen far behind.
	ErrBacklog = fault.ErrBacklog
	// ErrMirror reports a change to what another player owns, or one made by a mirror's hook.
	ErrMirror = fault.ErrMirror
	// ErrInterrupted reports a save or an action in co-op whose outcome is not known,
	// because a peer was lost or did not answer in 20 s. It happens whole or not at
	// all, and at most once, but may yet: look at the target before sending it again.
	ErrInterrupted = fault.ErrInterrupted
	// ErrCycle reports an item that would end up inside itself: in one of its own
	// child groups, or in a container that stands in one.
	ErrCycle = fault.ErrCycle
	// ErrNoLayer reports a layer of tiles that is not there, as opposed to an empty cell.
	ErrNoLayer = fault.ErrNoLayer
	// ErrUnexpectedTile reports a cell that did not hold the If of its tile.Edit.
	ErrUnexpectedTile = fault.ErrUnexpectedTile
	// ErrGone reports a Post to an item that has been destroyed or used up.
	ErrGone = fault.ErrGone
	// ErrNotFound reports a Post to an item that neither the profile nor its Address leads to.
	ErrNotFound = fault.ErrNotFound
	// ErrLimit reports a wake, a post, a journey or a skip that would pass a stated limit.
	ErrLimit = fault.ErrLimit
	// ErrPlayerTaken reports a player ID that is in the world already, here or on another peer.
	ErrPlayerTaken = errors.New("the player is in the world already")
	// ErrClosed reports a World that has been closed.
	ErrClosed = errors.New("the world is closed")
)
