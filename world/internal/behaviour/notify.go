package behaviour

import (
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Errands are saved and passed between owners as actions are, but go to no item. They are tile edits and switches of content layers.
type Errands interface {
	// Resume takes an action that is in a group's record if it is an errand, and reports whether it is.
	Resume(in wigroup.Key, saved record.Action) bool
	// Unsaved reports whether any is in no record.
	Unsaved() bool
	// The rest are as Actions has them.
	Save()
	Answer(seam.Result)
	ExtendDeadlines()
	Expire()
	Reset()
}

type noErrands struct{}

func (noErrands) Resume(wigroup.Key, record.Action) bool { return false }
func (noErrands) Unsaved() bool                          { return false }
func (noErrands) Save()                                  {}
func (noErrands) Answer(seam.Result)                     {}
func (noErrands) ExtendDeadlines()                       {}
func (noErrands) Expire()                                {}
func (noErrands) Reset()                                 {}

// Notify sends an action from the engine to an item, which was last seen in a group. If the
// item is not live, the action waits in that group's record. Its owner hears the ActionDone.
func (q *Actions) Notify(target worlditem.ID, in wigroup.Key, args any) {
	a := q.newAction(target, args)
	if key, _ := q.remoteGroup(target); !key.IsZero() {
		in = key
	}
	if q.items.Owned(target) || q.items.Receiving(in) != nil {
		q.enqueue(a)
		return
	}
	q.runner.cfg.Post(seam.Post{Group: in, Action: a.Action})
}
