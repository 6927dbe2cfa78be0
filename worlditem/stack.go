package worlditem

// Props are loosely typed named values, as map editors write them. A value is
// nil, a bool, int64, float64, string, []byte, ID, StackItem, []any or Props.
// Other numbers, slices, maps and structs are accepted, and read back as those.
// A map whose keys are not all text reads back as a map[any]any, or as []MapEntry.
type Props map[string]any

// MapEntry is a key and its value. A map whose keys are structs, arrays or bytes is a
// []MapEntry in Props, because such a key reads back as something that a Go map cannot take.
type MapEntry struct{ Key, Value any }

// StackItem is an item that is not live: the form it takes in a save, in a
// container, or on its way to another group. It converts to a live item and
// back without loss. Scripts may keep StackItems in their fields.
type StackItem struct {
	ID   ID
	Kind string
	Name Name
	Pos  Pos // where it last stood

	// Radius and Look are zero when the item uses its kind's.
	Radius float64
	Look   *Look

	// Props and State are its properties and its scripts' fields, encoded.
	// They are shared between copies and must not be written to.
	Props, State []byte

	// Origin tells which of its values are still as its kind and the content gave them, so
	// that a patch can reach those. It is opaque, and shared as Props and State are.
	Origin []byte

	Timers []Timer
	// Journey is the one that it is on, or nil.
	Journey *Journey
	// ElapsedFrom is the first tick that its scripts have not been told of, by Tick or by
	// OnElapsed. It is 0 unless they have OnElapsed.
	ElapsedFrom int64

	// Seat is nil unless it rides on a carrier. Pos may then be out of date.
	Seat *Seat

	// Stamp is a tick at which it changed, with no save between that and its
	// last change. Seen is the last tick at which it is known to have been live,
	// or -1 if it never was.
	Stamp, Seen int64

	// Tracked is set once something refers to it; see Ref.
	Tracked bool
}

// Timer is a saved request to call one of an item's scripts at a tick.
type Timer struct {
	Script, Name string
	Due          int64
	// Wake is set if it fires on time even while the item is not live.
	Wake bool
}

// Seat is an item's place on a carrier, as an offset from the carrier's position.
type Seat struct {
	Carrier ID
	Offset  Vec
}
