package coop

import (
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// Transfer is a profile's progress between the host and one guest.
type Transfer struct {
	Stage Stage
	// Peer is the other end, or the host if the Stage is Merging.
	Peer session.PeerID
	// Done and Total are in bytes of the profile. Total is 0 while it is not known:
	// until the profiles have been compared, and all through Merging.
	Done, Total int64
}

// Stage is what a Transfer is doing.
type Stage uint8

const (
	// Copying sends a successor what its copy lacks. Play goes on.
	Copying Stage = iota + 1
	// Uploading sends the host what a guest has changed apart from it. That guest waits, and the others play on.
	Uploading
	// Merging takes those changes into the host's profile. Everyone waits.
	Merging
)

// String returns the stage's name in lower case.
func (s Stage) String() string {
	switch s {
	case Copying:
		return "copying"
	case Uploading:
		return "uploading"
	case Merging:
		return "merging"
	}
	return fmt.Sprintf("Stage(%d)", uint8(s))
}

// Transfers returns the copies, uploads and merges that this peer has a part in now.
func (p *Peer) Transfers() []Transfer { return slices.Clone(p.link.transfers) }

func (l *link) listTransfers() (list []Transfer) {
	add := func(stage Stage, peer session.PeerID, p wire.Progress) {
		list = append(list, Transfer{stage, peer, p.Done, p.Total})
	}
	if p, ok := l.member.Uploading(); ok {
		add(Uploading, l.member.Host(), p)
	} else if read, ok := l.member.Merging(); ok {
		add(Merging, l.member.Host(), wire.Progress{Done: read})
	} else if p, ok := l.member.Copying(); ok {
		add(Copying, l.member.Host(), p)
	}
	if l.host != nil {
		l.host.Transfers(func(id session.PeerID, upload bool, p wire.Progress) {
			if upload {
				add(Uploading, id, p)
			} else {
				add(Copying, id, p)
			}
		})
	}
	return list
}

// noteProgress tells the game of transfers, and restarts the Patience if anything long has moved:
// a pass over this peer's store or the host's, a backup, or a message to or from the host.
func (l *link) noteProgress(now time.Time) {
	activity := l.meter.Bytes() + l.heardWorking
	if c := l.conn(l.member.Host()); c != nil {
		activity += c.lanes.Moved()
	}
	if activity != l.activity || l.member.BackingUp() {
		l.activity, l.connectedAt, l.committedAt = activity, now, now
	}
	if list := l.listTransfers(); !slices.Equal(list, l.transfers) {
		l.transfers = list
		if l.opts.OnProgress != nil {
			l.opts.OnProgress(slices.Clone(list))
		}
	}
}
