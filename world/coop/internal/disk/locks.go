package disk

import (
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
)

// Lock keeps in order the tasks that have its Subject, unless both have it Shared.
type Lock struct {
	Subject
	Shared bool
}

// Subject is a group, a member, or a member's commits.
type Subject struct {
	Group   wigroup.Key
	Member  session.PeerID
	Commits bool
}

// locks gives each subject to its tasks first come, first served. A task asks for
// all its locks at once, so none can wait for a later one.
type locks map[Subject]*lockState

type lockState struct {
	holders int
	shared  bool
	line    []request
}

type request struct {
	task   *task
	shared bool
}

func (s *lockState) take(shared bool) bool {
	if s.holders > 0 && (!shared || !s.shared) {
		return false
	}
	s.holders++
	s.shared = shared
	return true
}

// acquire reports whether t has all its locks already. Otherwise a release will return it.
func (ls locks) acquire(t *task) bool {
	for _, l := range t.Locks {
		s := ls[l.Subject]
		if s == nil {
			s = new(lockState)
			ls[l.Subject] = s
		}
		if len(s.line) > 0 || !s.take(l.Shared) {
			s.line = append(s.line, request{t, l.Shared})
			t.lacks++
		}
	}
	return t.lacks == 0
}

// release gives t's locks up, and appends the tasks that now have all theirs.
func (ls locks) release(t *task, ready []*task) []*task {
	for _, l := range t.Locks {
		s := ls[l.Subject]
		s.holders--
		for ; len(s.line) > 0 && s.take(s.line[0].shared); s.line = s.line[1:] {
			next := s.line[0].task
			next.lacks--
			if next.lacks == 0 {
				ready = append(ready, next)
			}
		}
		if s.holders == 0 {
			delete(ls, l.Subject)
		}
	}
	return ready
}
