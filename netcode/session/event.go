package session

// Mode is a peer's part in a session.
type Mode uint8

// The modes.
const (
	Stopped Mode = iota
	Pairing      // looking for others, or for the host that Join named
	Server
	Client
	Relay // a client that has clients of its own, or advertises for them
)

// String names the mode.
func (m Mode) String() string {
	return nameOf(m, "stopped", "pairing", "server", "client", "relay")
}

// EventKind is what happened.
type EventKind uint8

const (
	// Message carries reliable Data from Peer.
	Message EventKind = iota + 1
	// Datagram carries unreliable Data from Peer.
	Datagram
	// Joined says that Peer is now a member. There is none for this peer itself.
	Joined
	// Left says that Peer is no longer one, and Err why. Messages to and from it
	// that had not arrived never will.
	Left
	// Replaced is Left and Joined at once: Peer came back, as a new process,
	// before its absence was noticed.
	Replaced
	// HostChanged says that Peer is now the host, or that nobody is if Peer is
	// zero. Every other member has Left just before it, and those of the new
	// session are Joined just after. See Former and Cause.
	HostChanged
	// HostLost says that the host, Peer, cannot be reached. Members and queued
	// messages are kept until HostBack or HostChanged.
	HostLost
	// HostBack says that it can be reached again, and that nothing was missed.
	HostBack
	// Merged tells a host that Peer, which has just Joined, was another server,
	// and is bringing its clients.
	Merged
	// ModeChanged gives the new Mode. Err says why, if the session stopped by itself.
	ModeChanged
	// Refused says that the peer at Addr refused this one or was refused, and Err
	// why. Peer is zero unless it proved who it was.
	Refused
	// Busy says that Peer's process is alive, but its game has stopped calling Update.
	// It keeps its place, and messages wait for it, for up to Config.MaxStall.
	Busy
	// Resumed says that Peer, which was Busy, runs again. One that does not has Left.
	Resumed
	// DiscoveryFailed says that the Discovery has begun to fail, and Err why. The
	// session goes on asking it.
	DiscoveryFailed
)

// String names the kind.
func (k EventKind) String() string {
	return nameOf(k-1, "message", "datagram", "joined", "left", "replaced",
		"host changed", "host lost", "host back", "merged", "mode changed", "refused", "busy", "resumed", "discovery failed")
}

// Cause is why the host changed.
type Cause uint8

const (
	// Start means that there was no host before.
	Start Cause = iota + 1
	// Election means that the former host was lost.
	Election
	// Merge means that the former host joined the new one.
	Merge
	// Readmission means that the host is the same peer, but had given this one
	// up, or had started afresh.
	Readmission
	// End means that there is no host now.
	End
)

// String names the cause.
func (c Cause) String() string {
	return nameOf(c-1, "start", "election", "merge", "readmission", "end")
}

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) >= len(names) {
		return "unknown"
	}
	return names[value]
}

// Event is something that happened. Each kind says which fields it sets.
type Event struct {
	Kind  EventKind
	Mode  Mode
	Cause Cause
	Peer  PeerID
	// Name is Peer's display name, for Joined, Left, Replaced, Busy and Resumed.
	Name   string
	Former PeerID // the host before
	Addr   string
	Data   []byte // the caller's to keep
	Err    error
}
