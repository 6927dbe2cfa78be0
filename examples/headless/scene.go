package main

import (
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// entity stands for whatever a game keeps of each item: a sprite, a body, a row in its ECS.
type entity struct {
	handle world.Handle
	kind   string
	pos    world.Pos
	awake  bool
}

// scene is a dense list of entities, one for each live item.
type scene struct {
	entities       []entity
	index          map[world.Handle]int
	added, removed int
}

// follow catches up with one Update. Call it after every one, since the next replaces its events.
func (s *scene) follow(w *world.World) {
	for _, ev := range w.Events() {
		switch ev.Type {
		case world.ItemAdded:
			s.add(entity{handle: ev.Handle, kind: ev.Kind, pos: ev.Pos})
		case world.ItemRemoved:
			s.remove(ev.Handle)
		case world.ItemStateChanged:
			e := &s.entities[s.index[ev.Handle]]
			e.awake, e.pos = ev.State == worlditem.Active, ev.Pos
		}
	}
	// Moving is not an event. Scripts tick only while Active, so only those items need a look.
	for i := range s.entities {
		if e := &s.entities[i]; e.awake {
			item, _ := w.Resolve(e.handle)
			e.pos = item.Pos()
		}
	}
}

func (s *scene) add(e entity) {
	if s.index == nil {
		s.index = map[world.Handle]int{}
	}
	s.index[e.handle] = len(s.entities)
	s.entities = append(s.entities, e)
	s.added++
}

// remove fills the gap with the last entity.
func (s *scene) remove(h world.Handle) {
	i, last := s.index[h], len(s.entities)-1
	s.entities[i] = s.entities[last]
	s.index[s.entities[i].handle] = i
	s.entities = s.entities[:last]
	delete(s.index, h)
	s.removed++
}

func (s *scene) awake() (n int) {
	for _, e := range s.entities {
		if e.awake {
			n++
		}
	}
	return n
}
