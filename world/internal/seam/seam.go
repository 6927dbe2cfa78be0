// Package seam is where package world and package coop meet: what each asks of
// the other, as plain data. All calls are made on the world's goroutine.
package seam

import (
	"context"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/chat"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/worlditem"
)

// Link is a world's way to its host and its peers. It stands in for the store.
type Link interface {
	FarLink

	// Attach is called once, by world.Open.
	Attach(World, Setup) error
	// Receive hears the network at the start of a frame. If the frame ticks, it
	// returns how many ticks keep the world on the host's clock.
	Receive(ticking bool) (ticks int)
	// Send speaks to the network at the end of a frame.
	Send()
	// Wait pauses between the frames of a call that blocks.
	Wait(ctx context.Context) error
	// Close leaves the session. If it is orderly, what is on its way is given time to arrive.
	Close(orderly bool)

	// Grid returns that of the host's profile. It is zero until a host has admitted this peer.
	Grid() grid.Grid

	// Name is this peer's ID. Random is its source of numbers that no other peer has.
	Name() string
	Random() uint64

	// Claim asks for a group. A later claim of the group, its Release or a Reset
	// may leave done uncalled.
	Claim(c Claim, done func(Grant))
	// Peek asks for a group's saved state alone. A Reset may leave done uncalled.
	Peek(p Peek, done func(Grant))
	// Release tells that a group has unloaded. The next Commit lists it too.
	Release(wigroup.Key)
	// Commit calls done once c is durable, unless a Reset comes first.
	Commit(c Commit, done func(answers []journal.Found))

	// Players returns the IDs of the other peers' players.
	Players() []string
	// Seen returns the time on the timeline of a mirror's owner that is on screen.
	Seen(wigroup.Key) float64
	// Saw reports whether an item was within a distance of pos when an action's
	// sender looked. Known is false if it has not moved for long.
	Saw(by record.Origin, id worlditem.ID, pos worlditem.Vec, distance float64) (within, known bool)
}

// World is what a Link may do to its world.
type World interface {
	Tick() int64
	// Skip moves the clock on to a later tick.
	Skip(tick int64)
	// ExtendDeadlines gives the actions that await an answer one more frame.
	ExtendDeadlines()
	// Reset begins an epoch: all that is not durable is discarded, and every group is claimed again.
	Reset(tick int64)
	// Reclaim has a mirror claimed again, since its owner has changed.
	Reclaim(wigroup.Key)
	// Outdate tells that a group's saved tiles, or else items, have changed since a Peek.
	// OutdateAll tells that any may have.
	Outdate(key wigroup.Key, tiles bool)
	OutdateAll()
	// Surrender has a group released, since another peer owns the item that carries it, or its owner is destroyed.
	Surrender(wigroup.Key)
	// Deliver hands over a post that is already in the group's record.
	Deliver(Post)
	Answer(Result)
	Tell(News)
	// Fail stops the world.
	Fail(error)
	// TakeMessages returns what its players have said since the last call, and Hear takes what another's has.
	TakeMessages() []chat.Message
	Hear(chat.Message)

	Owner
	Visitor
	FarWorld
}

// Owner is a world as the source of other peers' mirrors.
type Owner interface {
	// Watch returns a group as it stands, if it is owned and in use, and those of its items
	// that are on the move. From then on until Unwatch, what happens in it is in TakeChanges.
	Watch(wigroup.Key) (_ Grant, moving []Touch, ok bool)
	Unwatch(wigroup.Key)
	// TakeChanges returns what may have changed since the last call. It is good until the next.
	TakeChanges() Changes
	// Describe tells of an item, if it is live and owned. Its Row is good until the next call.
	Describe(id worlditem.ID, form Form) (Description, bool)
	// SetVisitors gives the viewers of other peers that the world simulates for.
	SetVisitors([]worlditem.Pos)
}

// Visitor is a world as the holder of mirrors.
type Visitor interface {
	// Sight returns where its own viewers are.
	Sight() Sight
	// SetNeighbours names the other peers' players whose groups it is to mirror.
	SetNeighbours(players []string)
	// SetPlayers gives all the other peers' players. It does not keep the slice.
	SetPlayers([]Player)

	// Upsert, Remove and EditTile change a mirror as its owner says.
	Upsert(wigroup.Key, codec.Row)
	Remove(ItemChange)
	EditTile(TileChange)
	// Mirrored returns the group of an item, if it is a mirror and that is not loading.
	Mirrored(worlditem.ID) (wigroup.Key, bool)
	// Regroup moves a mirror to another group, where its name has an ordinal. It reports false if either is not ready.
	Regroup(id worlditem.ID, to wigroup.Key, ordinal uint32) bool
	// ApplyGhost reports false unless the item is Mirrored from the ghost's owner.
	ApplyGhost(Ghost) bool
}

// Setup is what a Link must know of its world.
type Setup struct {
	Store store.Store
	// Fence is set if the game gave such a Store. It is not to be read or written directly.
	Fence store.Fenced
	// Durable is false if the game gave no Store.
	Durable bool
	// Header is the store's, or that which a new profile begins with.
	Header record.Header
	// Witness is for the commits that this peer makes as a host.
	Witness journal.Witness
	// Content describes the source, the tick rate and each kind, a line for each.
	// Peers must agree on it.
	Content     []string
	TickRate    int
	Synchronous bool
}

// Claim asks for a group.
type Claim struct {
	Group wigroup.Key
	// Authored are the items that the Source has there.
	Authored []worlditem.ID
	// Visit is set if the peer must not become its owner.
	Visit bool
	// Demand is set if it must, since it owns the item that carries the group.
	Demand bool
}

// Peek asks what the profile has of a group, without claiming it.
type Peek struct {
	Group wigroup.Key
	// Authored are as in a Claim. Unless Items is set, only tiles are wanted.
	Authored []worlditem.ID
	Items    bool
}

// Grant is the state of a claimed group.
type Grant struct {
	// Owned is false for a mirror. Owner is that peer's ID, or empty if there is none.
	Owned            bool
	Owner, OwnerName string
	// Record is an encoded record.Group, or nil.
	Record []byte
	// Untouched are the authored items that are there as the Source has them.
	Untouched []worlditem.ID
	// Elsewhere are those that a patch has moved here, but that are saved in another group.
	Elsewhere []journal.Stray
	// Damage says why the record could not be read, if it could not.
	Damage *fault.Remote
}

// Commit is a peer's own groups at one tick, and all that leaves it by then.
type Commit struct {
	Changes  *journal.Batch
	Posts    []Post
	Results  []Result
	Releases []wigroup.Key
	Lookups  []worlditem.ID
	Searches []journal.Search
}

// Post is an item, or else an action, for a group that is not the sender's.
type Post struct {
	Group  wigroup.Key
	Item   codec.Row
	Action record.Action
}

// Result answers an action from another peer.
type Result struct {
	Peer    string
	Request worlditem.ID
	// Value is encoded, and of no use after a Failure.
	Value   []byte
	Failure *fault.Remote
}

// Changes is what has happened in the watched groups.
type Changes struct {
	Left    []ItemChange
	Touched []Touch
	Tiles   []TileChange
}

// Touch is an item that may have changed, as it stands.
type Touch struct {
	ID worlditem.ID
	// Slot is that of its handle.
	Slot uint32
	// Seat is its offset on a carrier, if it is Seated.
	Seated bool
	Seat   worlditem.Vec
	Pos    worlditem.Pos
}

// Ghost is how an owner, named by the text of its ID, shows an item.
type Ghost struct {
	ID    worlditem.ID
	Owner string
	// Seat is its offset, if it rides on a carrier.
	At, Seat worlditem.Vec
	// Blob is nil if the rest of its state has not changed.
	Blob codec.Row
}

// ItemChange names an item that has left the group From.
type ItemChange struct {
	ID   worlditem.ID
	From wigroup.Key
	// To is set if it was posted to another owner's group, where it will turn up.
	To               wigroup.Key
	Taken, Destroyed bool
}

// TileChange is an edit in a group.
type TileChange struct {
	Group wigroup.Key
	Edit  record.TileEdit
}

// Form is how an item is encoded for a mirror.
type Form uint8

// The forms.
const (
	// Whole is as a profile has it.
	Whole Form = iota
	// Blob lacks what changes with every step: its point, its offset, its ordinal and its stamps.
	Blob
	// Place is not encoded at all.
	Place
)

// Description is an owned item.
type Description struct {
	Group  wigroup.Key
	Pos    worlditem.Pos
	Radius float64
	// Reach is how far its bounds extend from its position.
	Reach float64
	// Speed is how far it moved in the last tick.
	Speed float64
	// Ordinal is that of its name.
	Ordinal uint32
	Avatar  bool
	Row     codec.Row
}

// Sight is where a peer is looking from.
type Sight struct {
	// Eyes are its viewers, and the places that they are jumping to.
	Eyes []worlditem.Pos
	// Players has the player ID of each of the first eyes, or "" for a plain viewer.
	Players      []string
	ViewDistance float64
	// Distance is the longest sight that one of its viewers has been given.
	Distance float64
	// AvatarRadius and AvatarReach are the largest among its players' avatars.
	AvatarRadius, AvatarReach float64
}

// Range returns the distance within which the peer sees an item of a radius and a reach.
func (s *Sight) Range(radius, reach float64) float64 {
	return max(radius*s.ViewDistance*worlditem.Hysteresis, s.Distance+reach)
}

// Player is where another peer has said that one of its players is.
type Player struct {
	ID         string
	Peer, Name string
	Pos        worlditem.Pos
}

// News is something for the game to hear as an event.
type News struct {
	Kind NewsKind
	Peer string
	Err  error
}

// NewsKind is what has happened.
type NewsKind uint8

// The kinds of news.
const (
	PeerJoined NewsKind = iota
	PeerLeft
	HostLost
	HostChanged
	PeerBusy
	PeerResumed
	LinkPoor
	LinkRecovered
	StoreFailed
	Warning
)
