// Package switches turns content layers on and off.
//
// A layer is on while the shared group has an item that says so; see record.Switch. Its owner makes
// and removes those, and other peers ask it to. Each peer then hides and shows its own items, its
// mirrors and its tiles in one step, so none of them ever has a mixture.
package switches

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// MaxOn bounds the layers that are on.
	MaxOn = 1 << 14
	// actionName marks the saved actions that ask for a switch. They have no target, and their arguments are a request.
	actionName = "(switch layer)"
)

// Groups is the loader.
type Groups interface {
	// OutdateLayered tells those who read unloaded groups that the layers have changed.
	OutdateLayered()
}

// Config is what Switches needs.
type Config struct {
	Items   *live.Table
	Ground  *ground.Ground
	Scripts *behaviour.Runner
	Groups  Groups
	Changes *journal.Batch
	Clock   *live.Clock
	Log     *event.Log
	Minter  *worlditem.Minter
	// Post sends an action to the shared group's owner, with the next commit.
	Post func(seam.Post)
}

// Switches are those of one world.
type Switches struct {
	cfg   Config
	asked []record.Action // by other peers, oldest first; the shared group's record has them
}

type request struct {
	Layer string
	On    bool
}

// New returns the Switches of a world.
func New(cfg Config) *Switches { return &Switches{cfg: cfg} }

// Set asks for a switch, which the next commit holds. It shows after a later Update.
func (s *Switches) Set(layer string, on bool) error {
	if err := condition.CheckName(layer); err != nil {
		return err
	}
	if on && !s.cfg.Items.LayersOn()[layer] && s.cfg.Items.SwitchCount() >= MaxOn {
		return fmt.Errorf("%d content layers are on, which is the limit", MaxOn)
	}
	if s.owned() == nil {
		a := record.Action{ID: s.cfg.Minter.Next(), Name: actionName, Args: pack.Marshal(request{layer, on})}
		s.cfg.Post(seam.Post{Group: wigroup.SharedKey(), Action: a})
		return nil
	}
	s.answer()
	s.flip(request{layer, on})
	return nil
}

// owned returns the shared group if it is ours and in use.
func (s *Switches) owned() *live.Group {
	if g := s.cfg.Items.Receiving(wigroup.SharedKey()); g != nil && g.State().Usable() {
		return g
	}
	return nil
}

func (s *Switches) flip(r request) {
	present := s.cfg.Items.Switches(r.Layer)
	if r.On && len(present) == 0 {
		item := record.Switch(r.Layer)
		item.Stamp = s.cfg.Clock.Tick
		s.cfg.Scripts.Put(wigroup.SharedKey(), &item, event.Switched)
	}
	for i := 0; i < len(present) && !r.On; i++ {
		s.cfg.Scripts.Take(present[i])
	}
}

// Resume takes an action from a group's record if it asks for a switch, and reports whether it does.
func (s *Switches) Resume(in wigroup.Key, a record.Action) bool {
	if a.Name != actionName || !a.Target.IsZero() || in.Class != wigroup.Shared {
		return false
	}
	if !slices.ContainsFunc(s.asked, func(other record.Action) bool { return other.ID == a.ID }) {
		a.Args = slices.Clone(a.Args)
		s.asked = append(s.asked, a)
	}
	return true
}

// Reset forgets what was asked. The next owner finds it in the record.
func (s *Switches) Reset() { s.asked = nil }

// answer makes the switches that others have asked for.
func (s *Switches) answer() {
	shared := s.owned()
	for i := 0; i < len(s.asked) && shared != nil; i++ {
		a := s.asked[i]
		s.cfg.Changes.Delivered(shared.Key(), a.ID)
		shared.NoteLeft(a.ID)
		var r request
		if err := cmp.Or(pack.Unmarshal(a.Args, &r), condition.CheckName(r.Layer)); err != nil {
			s.cfg.Log.Warn(fmt.Errorf("a request to switch a content layer is dropped: %w", err))
			continue
		}
		s.flip(r)
	}
	s.asked = nil
}

// Update makes the items and the tiles follow the switches. It calls hooks, so it is called between them.
func (s *Switches) Update() {
	items := s.cfg.Items
	if len(s.asked) > 0 {
		s.answer()
	}
	if !items.LayersStale() || s.halfLoaded() {
		return
	}
	was := items.LayersOn()
	hide, show := items.UpdateLayers()
	for _, h := range hide {
		if it := items.Resolve(h); it != nil && !items.Shown(it) {
			s.cfg.Scripts.Hide(it)
		}
	}
	if now := items.LayersOn(); !maps.Equal(was, now) {
		s.cfg.Ground.Show(now)
		s.cfg.Groups.OutdateLayered()
		s.announce(was, now)
	}
	for _, h := range show {
		if it := items.Resolve(h); it != nil {
			items.Show(it)
		}
	}
	s.cfg.Scripts.WakeNewcomers()
}

// halfLoaded reports whether the shared group has only some of its switches so far.
func (s *Switches) halfLoaded() bool {
	g := s.cfg.Items.Group(wigroup.SharedKey())
	return g == nil || !g.State().Usable()
}

func (s *Switches) announce(was, now condition.On) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(names)
	for _, name := range names {
		if was[name] != now[name] {
			s.cfg.Log.Emit(event.Event{Type: event.ContentLayerChanged, Result: name})
		}
	}
}
