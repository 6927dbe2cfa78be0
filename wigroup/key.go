package wigroup

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/worlditem"
)

// Class says what a group is for.
type Class uint8

// The classes of group. Only a Child has a parent.
const (
	Chunk  Class = iota + 1 // one cell of one level of a space's grid
	Child                   // belongs to an item
	Player                  // a player's avatar and belongings
	Shared                  // game-wide data, always loaded
	Road                    // travellers that are out of sight; a game cannot load it
)

// Key names a group for ever, wherever it hangs in the tree. Make one with
// ChunkKey, ChildKey, PlayerKey, SharedKey or RoadKey. The zero Key names no group.
type Key struct {
	Class Class
	// Level, X and Y are a Chunk's cell. A Road has only X and Y.
	Level uint8
	X, Y  int64
	// Name is a Chunk's space, a Child's name or a Player's lasting ID.
	Name string
	// Owner is the item that a Child belongs to.
	Owner worlditem.ID
}

// ChunkKey names the chunk at cell (x, y) of a level.
func ChunkKey(space string, level uint8, x, y int64) Key {
	return Key{Class: Chunk, Name: space, Level: level, X: x, Y: y}
}

// ChildKey names one of an item's groups. The empty name is its default group.
func ChildKey(owner worlditem.ID, name string) Key {
	return Key{Class: Child, Owner: owner, Name: name}
}

// PlayerKey names a player's own group.
func PlayerKey(player string) Key { return Key{Class: Player, Name: player} }

// SharedKey names the group that is always loaded.
func SharedKey() Key { return Key{Class: Shared} }

// RoadKey names the travellers that are next due in one span of time, and went out of sight between the same two commits.
func RoadKey(due, since int64) Key { return Key{Class: Road, X: due, Y: since} }

// IsZero reports whether k names no group.
func (k Key) IsZero() bool { return k == Key{} }

// Check returns an error unless k is what one of the constructors returns,
// with a name of at most worlditem.MaxNameSize bytes.
func (k Key) Check() error {
	if len(k.Name) > worlditem.MaxNameSize {
		return fmt.Errorf("group name is %d bytes long; the limit is %d", len(k.Name), worlditem.MaxNameSize)
	}
	switch k {
	case ChunkKey(k.Name, k.Level, k.X, k.Y), ChildKey(k.Owner, k.Name), PlayerKey(k.Name), SharedKey(), RoadKey(k.X, k.Y):
		return nil
	}
	return fmt.Errorf("%#v names no group", k)
}

// String returns the form used in profiles and on command lines:
//
//	chunk/SPACE/LEVEL/X,Y    item/ID/NAME    player/ID    shared    road/DUE,SINCE
//
// Names are percent-encoded, so the result is printable ASCII.
func (k Key) String() string {
	name := url.PathEscape(k.Name)
	switch k.Class {
	case Chunk:
		return fmt.Sprintf("chunk/%s/%d/%d,%d", name, k.Level, k.X, k.Y)
	case Child:
		return "item/" + k.Owner.String() + "/" + name
	case Player:
		return "player/" + name
	case Shared:
		return "shared"
	case Road:
		return fmt.Sprintf("road/%d,%d", k.X, k.Y)
	}
	return "none"
}

// ParseKey undoes Key.String.
func ParseKey(s string) (Key, error) {
	k, ok := parseKey(strings.SplitN(s, "/", 5))
	if !ok {
		return Key{}, fmt.Errorf("group %.80q is not chunk/SPACE/LEVEL/X,Y, item/ID/NAME, player/ID or shared", s)
	}
	return k, k.Check()
}

func parseKey(parts []string) (Key, bool) {
	switch class := parts[0]; {
	case class == "chunk" && len(parts) == 4:
		space, errSpace := url.PathUnescape(parts[1])
		level, errLevel := strconv.ParseUint(parts[2], 10, 8)
		xs, ys, _ := strings.Cut(parts[3], ",")
		x, errX := strconv.ParseInt(xs, 10, 64)
		y, errY := strconv.ParseInt(ys, 10, 64)
		return ChunkKey(space, uint8(level), x, y), errSpace == nil && errLevel == nil && errX == nil && errY == nil
	case class == "item" && len(parts) == 3:
		owner, errOwner := worlditem.ParseID(parts[1])
		name, errName := url.PathUnescape(parts[2])
		return ChildKey(owner, name), errOwner == nil && errName == nil
	case class == "player" && len(parts) == 2:
		player, err := url.PathUnescape(parts[1])
		return PlayerKey(player), err == nil
	case class == "shared" && len(parts) == 1:
		return SharedKey(), true
	case class == "road" && len(parts) == 2:
		xs, ys, _ := strings.Cut(parts[1], ",")
		due, errDue := strconv.ParseInt(xs, 10, 64)
		since, errSince := strconv.ParseInt(ys, 10, 64)
		return RoadKey(due, since), errDue == nil && errSince == nil
	}
	return Key{}, false
}

// MarshalText writes the form of Key.String.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads the form of Key.String, that of the zero Key included.
func (k *Key) UnmarshalText(text []byte) (err error) {
	if string(text) == (Key{}).String() {
		*k = Key{}
		return nil
	}
	*k, err = ParseKey(string(text))
	return err
}
