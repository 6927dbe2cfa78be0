package play

import (
	"cmp"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// Roster follows who is in a session. The zero Roster knows nobody.
type Roster struct {
	// Rows has the members, each beneath its parent.
	Rows []Row
	// Handovers counts the groups in memory that have changed owner.
	Handovers int

	known  map[string]*Row // by the text of the ID, and kept after they leave
	host   string
	frames int
}

// Row is one member.
type Row struct {
	session.Member
	// Peer is the text of its ID.
	Peer string
	// Up and Down are in bytes a second.
	Up, Down float64

	sent, received uint64 // at the last sample
	sampled        int    // its frame
}

// frame is the time between two calls of Observe.
const frame = time.Second / 60

// Observe takes in a frame, and tells of those who have come and gone.
func (c *Roster) Observe(peer *coop.Peer, events []world.Event, notices *Notices) {
	c.list(peer.Members())
	self := peer.ID().String()
	for _, ev := range events {
		name := c.name(ev.Peer)
		switch {
		case ev.Type == world.OwnerChanged:
			c.Handovers++
		case ev.Type == world.PeerJoined:
			notices.Say(name + " is here")
		case ev.Type == world.PeerLeft:
			notices.Say(name + " has left")
		case ev.Type == world.PeerBusy:
			notices.Say(name + " is busy, and what they own stands still")
		case ev.Type == world.PeerResumed:
			notices.Say(name + " is back")
		case ev.Type == world.LinkPoor:
			notices.Warn("The link to " + name + " is poor, so far things lag")
		case ev.Type == world.LinkRecovered:
			notices.Say("The link to " + name + " is good again")
		case ev.Type == world.HostLost:
			notices.Warn("The host, " + name + ", cannot be reached. What you do now may be undone.")
		case ev.Type != world.HostChanged:
		case c.host == "":
			c.host = ev.Peer
		case ev.Peer == self:
			c.host = ev.Peer
			notices.Say("You are the host now")
		case ev.Peer == c.host:
			notices.Say("Back in touch with the host, " + name)
		default:
			c.host = ev.Peer
			notices.Say(name + " is the host now")
		}
	}
}

func (c *Roster) name(peer string) string {
	const nameless = "A player"
	if row := c.known[peer]; row != nil {
		return cmp.Or(row.Name, nameless)
	}
	return nameless
}

func (c *Roster) list(members []session.Member) {
	c.frames++
	if c.known == nil {
		c.known = make(map[string]*Row)
	}
	c.Rows = c.Rows[:0]
	var under func(parent session.PeerID)
	under = func(parent session.PeerID) {
		for _, m := range members {
			if m.Parent == parent {
				c.Rows = append(c.Rows, c.sample(m))
				under(m.ID)
			}
		}
	}
	under(session.PeerID{})
}

// sample measures over two seconds, since a member's totals are renewed only about once in one.
func (c *Roster) sample(m session.Member) Row {
	const span = 120 // frames
	peer := m.ID.String()
	row := c.known[peer]
	if row == nil || m.Sent < row.sent || m.Received < row.received {
		row = &Row{Peer: peer, sent: m.Sent, received: m.Received, sampled: c.frames}
		c.known[peer] = row
	}
	if frames := c.frames - row.sampled; frames >= span {
		seconds := (time.Duration(frames) * frame).Seconds()
		row.Up, row.Down = float64(m.Sent-row.sent)/seconds, float64(m.Received-row.received)/seconds
		row.sent, row.received, row.sampled = m.Sent, m.Received, c.frames
	}
	row.Member = m
	return *row
}
