// Package wire has what co-op peers say to each other: the messages, their
// encoding, and the lanes that carry them.
package wire

import (
	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/chat"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Version must rise with any change to the messages.
const Version = 2

// Message is a pointer to one of the structs that messages lists.
type Message interface{ message() }

// Sender is how a role speaks to the members of its session.
type Sender interface {
	// Send encodes m at once, and delivers it reliably unless that member leaves.
	Send(to session.PeerID, m Message)
	SendDatagram(to session.PeerID, data []byte)
}

// messages has one of each type. A type's place here is its code on the wire.
var messages = []Message{
	new(Hello), new(Claim), new(Commit),
	new(Welcome), new(Refusal), new(Restart), new(Grant), new(Handover), new(Receipt), new(Post), new(Result),
	new(Sight), new(Watch), new(Unwatch), new(State), new(Change),
	new(MergeRequest), new(MergePart), new(CopyRequest), new(Digest), new(CopyPart), new(Ack), new(Decline), new(Working),
	new(Peek), new(Peeked), new(Outdated), new(Surrender),
	new(Chat),
	new(AskSkip), new(Skipped), new(Survey), new(Surveyed), new(Expected),
	new(Standbys),
	new(Items), new(Resend), new(Quality),
}

// From a member to its host.
type (
	// Hello asks for an epoch. Answers name the Attempt, so that old ones can be told apart.
	Hello struct {
		Attempt uint64
		Content []string
		// Header is that of the peer's own store, or nil if that is empty.
		Header []byte
		// Successor is set if the peer would keep a copy of the profile.
		Successor bool
	}
	// Claim asks for a group. The Grant repeats its Token.
	Claim struct {
		Token    uint64
		Group    wigroup.Key
		Authored IDs
		Visit    bool
		Demand   bool
	}
	// Commit is a seam.Commit, numbered from 1 in each epoch.
	Commit struct {
		Number   uint64
		Changes  []byte // a journal.Batch
		Posts    List[seam.Post]
		Results  List[seam.Result]
		Releases []wigroup.Key
		Lookups  IDs
		Searches List[Search]
	}
	// Search is a journal.Search, whose Authored are carried beside it.
	Search struct {
		Query    journal.Search
		Authored IDs
	}
)

// From the host to a member.
type (
	// Welcome begins an epoch.
	Welcome struct {
		Attempt uint64
		Tick    int64
		// Grid is that of the host's profile.
		Grid grid.Grid
	}
	// Refusal turns a peer away for good.
	Refusal struct {
		Reason       string
		OtherContent bool
	}
	// Restart ends the epoch. The peer discards what it has, and says hello again.
	Restart struct{ Attempt uint64 }
	// Grant answers a Claim. Only the owner gets the group's state.
	Grant struct {
		Token     uint64
		Group     wigroup.Key
		Owner     session.PeerID
		Record    []byte
		Untouched IDs
		Damage    *fault.Remote
		Elsewhere []journal.Stray
	}
	// Handover tells a visitor to claim a group again.
	Handover struct{ Group wigroup.Key }
	// Surrender tells an owner that another member has demanded its group, or that the group is doomed.
	Surrender struct{ Group wigroup.Key }
	// Standbys lists where the next host may be found, if the profile is in a store.Fenced.
	Standbys struct{ Addrs []string }
	// Receipt says that the commit in flight is durable.
	Receipt struct{ Answers List[Answer] }
	// Answer is the result of one of a commit's Lookups, or else of its Searches, which follow those.
	Answer struct {
		Place record.Place
		Item  codec.Row
		Err   *fault.Remote
		Hits  *Hits
	}
	// Hits is journal.Hits.
	Hits struct {
		Saved List[journal.Hit]
		Fates []byte
	}
	// Post passes a saved post on to the owner of its group.
	Post struct{ seam.Post }
	// Result passes an action's result on to its sender.
	Result struct{ seam.Result }
)

// For moving a profile between a member and its host. Each names the Attempt of the member's Hello.
type (
	// MergeRequest asks a member for the changes that the host's profile, which has the Header, lacks.
	MergeRequest struct {
		Attempt uint64
		Header  []byte
	}
	// MergePart is some of those changes. The last has no Data.
	MergePart struct {
		Attempt uint64
		Data    []byte
		Progress
	}
	// CopyRequest asks a member to become a successor.
	CopyRequest struct{ Attempt uint64 }
	// Digest answers that with what the member's store has already.
	Digest struct {
		Attempt uint64
		Sums    []byte
	}
	// CopyPart is some of what a successor lacks, or one of the host's commits.
	CopyPart struct {
		Attempt uint64
		// Stale is set in the first part of a copy. It says what the successor is to discard.
		Stale  []byte
		Writes List[store.Write]
		// Whole is set if the successor's copy equals the host's profile once it has this part.
		Whole bool
		Progress
	}
	// Ack says that one more part is stored, and repeats what that part said.
	Ack struct {
		Attempt uint64
		Size    int
		Whole   bool
		Progress
	}
	// Decline says that a member cannot keep a copy.
	Decline struct{ Attempt uint64 }
	// Working says that the host is getting on with a long pass over its profile.
	Working struct {
		// Merged is the bytes that a merge has read so far, or 0 if there is none.
		Merged int64
	}
)

// For reading a group without claiming it.
type (
	// Peek asks the host for a group's saved tiles, and its items if Items is set.
	Peek struct {
		Token    uint64
		Group    wigroup.Key
		Authored IDs
		Items    bool
	}
	// Peeked answers a Peek. It names no Owner.
	Peeked struct{ Grant }
	// Outdated tells of the first commit since a Peek to change the Group's Tiles, or else its
	// items. If All is set, the host has stopped following the groups peeked at so far.
	Outdated struct {
		Group      wigroup.Key
		Tiles, All bool
	}
)

// Progress is how many bytes of a copy or a merge have been read, and will be in the end.
type Progress struct{ Done, Total int64 }

// Window is how many bytes of parts a sender reads ahead of their Acks.
const Window = 8 << 20

// Size returns about how much memory the part takes.
func (p *CopyPart) Size() int {
	const overhead = 64
	size := overhead
	for _, w := range p.Writes {
		size += overhead + len(w.Key) + len(w.Value)
	}
	return size
}

// Between any two peers.
type (
	// Sight says where its sender is looking from.
	Sight struct{ seam.Sight }
	// Chat is something that a player has said.
	Chat struct{ chat.Message }
	// Watch asks an owner for a group's State and then its changes, which name the Token.
	Watch struct {
		Token uint64
		Group wigroup.Key
	}
	// Unwatch ends a Watch.
	Unwatch struct{ Group wigroup.Key }
	// State is a watched group as it stands.
	State struct {
		Token     uint64
		Group     wigroup.Key
		Record    []byte
		Untouched IDs
	}
	// Change is a change to a watched group's tiles.
	Change struct {
		Token uint64
		Group wigroup.Key
		Tile  record.TileEdit
	}
)

func (*Hello) message()        {}
func (*Claim) message()        {}
func (*Commit) message()       {}
func (*Welcome) message()      {}
func (*Refusal) message()      {}
func (*Restart) message()      {}
func (*Grant) message()        {}
func (*Handover) message()     {}
func (*Surrender) message()    {}
func (*Standbys) message()     {}
func (*Receipt) message()      {}
func (*Post) message()         {}
func (*Result) message()       {}
func (*Sight) message()        {}
func (*Watch) message()        {}
func (*Unwatch) message()      {}
func (*State) message()        {}
func (*Change) message()       {}
func (*MergeRequest) message() {}
func (*MergePart) message()    {}
func (*CopyRequest) message()  {}
func (*Digest) message()       {}
func (*CopyPart) message()     {}
func (*Ack) message()          {}
func (*Decline) message()      {}
func (*Working) message()      {}
func (*Peek) message()         {}
func (*Outdated) message()     {}
func (*Chat) message()         {}
