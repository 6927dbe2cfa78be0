package play

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/world"
)

const (
	maxNotices = 4
	// How long each sort of message stays, in frames.
	newsLife, troubleLife, savedLife = 180, 480, 70
)

// Notice is a passing message for the player.
type Notice struct {
	Text    string
	Trouble bool
	// Life is the frames that it has left.
	Life int
}

// Notices is what the player is being told.
type Notices struct {
	// List has the newest last.
	List []Notice
	// Saved counts down from the last commit.
	Saved int
	// SaveErr is why saving fails, until it works again.
	SaveErr error
	// Stalled is set while streaming waits for the store.
	Stalled bool
}

// Say adds news.
func (n *Notices) Say(text string) { n.add(Notice{text, false, newsLife}) }

// Warn adds trouble, which stays longer.
func (n *Notices) Warn(text string) { n.add(Notice{text, true, troubleLife}) }

func (n *Notices) add(notice Notice) {
	n.List = append(slices.DeleteFunc(n.List, func(old Notice) bool { return old.Text == notice.Text }), notice)
	n.List = n.List[max(len(n.List)-maxNotices, 0):]
}

// Age counts a frame.
func (n *Notices) Age() {
	n.Saved = max(n.Saved-1, 0)
	for i := range n.List {
		n.List[i].Life--
	}
	n.List = slices.DeleteFunc(n.List, func(notice Notice) bool { return notice.Life <= 0 })
}

// Observe reports on saving and loading, from the events of an Update.
func (n *Notices) Observe(events []world.Event) {
	for _, ev := range events {
		switch ev.Type {
		case world.Saved:
			n.Saved, n.SaveErr = savedLife, nil
		case world.SaveFailed:
			n.SaveErr = ev.Err
		case world.StreamingPaused, world.StreamingResumed:
			n.Stalled = ev.Type == world.StreamingPaused
		case world.LoadFailed:
			n.Warn(fmt.Sprintf("Could not load %v: %v", ev.Group, ev.Err))
		case world.Warning:
			n.Warn(ev.Err.Error())
		}
	}
}
