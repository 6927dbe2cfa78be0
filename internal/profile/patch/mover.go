package patch

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/worlditem"
)

// mover knows how two versions of the content differ, and so where each saved thing goes. It counts them too.
type mover struct {
	content *Content
	now     record.Content // but for its missing areas and its tilesets
	moves   []*move
	renames []*rename // those not yet applied
	sheets  map[string]*sheet
	grown   bool // some kind is on a higher level

	// These are made by prepare.
	former, present *regions
	rewriter        rewriter
	// counted adds the thing in hand to a tally, once. It is nil for what is not counted.
	counted func(*tally) *int
	touched []*tally
}

type rename struct {
	record.Rename
	tally
}

// sheet is a tileset, by its present name. Columns of 0 are unknown.
type sheet struct {
	was, columns int
	kept, lost   tally
}

func (s *sheet) changed() bool { return s.was > 0 && s.columns > 0 && s.was != s.columns }

func newMover(old record.Content, c *Content) *mover {
	m := &mover{content: c, now: c.record(), moves: matchAreas(old.Areas, c.areas()), sheets: make(map[string]*sheet)}
	for _, r := range c.Renames {
		if !slices.Contains(old.Renames, r) {
			m.renames = append(m.renames, &rename{Rename: r})
		}
	}
	for _, set := range old.Tilesets {
		m.sheet(m.tilesetName(set.Name)).was = set.N
	}
	levels := byName(old.Kinds)
	m.grown = slices.ContainsFunc(m.now.Kinds, func(k record.Count) bool { return k.N > levels[k.Name] })
	return m
}

// differs reports whether anything saved may have to change.
func (m *mover) differs() bool {
	for _, s := range m.sheets {
		if s.changed() {
			return true
		}
	}
	return m.grown || len(m.renames) > 0 ||
		slices.ContainsFunc(m.moves, func(a *move) bool { return a.moves() || a.to == nil && !a.from.Missing })
}

func (m *mover) prepare(ctx context.Context) {
	m.former, m.present = formerRegions(ctx, m.moves), newRegions()
	stayed := make(map[string]bool)
	for _, a := range m.moves {
		if a.to != nil && !a.moves() && !a.from.Missing {
			stayed[a.to.ID] = true
		}
	}
	for _, a := range m.now.Areas {
		if !stayed[a.ID] {
			m.present.add(a.Space, region{bounds: a.Bounds})
		}
	}
	m.rewriter = rewriter{pos: m.pos, tile: m.tile}
}

// begin starts on another item, tile edit or action, given its place in a tally.
func (m *mover) begin(counted func(*tally) *int) { m.counted, m.touched = counted, m.touched[:0] }

func items(t *tally) *int     { return &t.items }
func tileEdits(t *tally) *int { return &t.tileEdits }
func actions(t *tally) *int   { return &t.actions }

func (m *mover) count(t *tally) {
	if m.counted != nil && !slices.Contains(m.touched, t) {
		m.touched = append(m.touched, t)
		*m.counted(t)++
	}
}

// pos returns where a saved position is now.
func (m *mover) pos(p worlditem.Pos) worlditem.Pos {
	r, inArea := m.former.at(p)
	if inArea && r.moves() {
		moved := worlditem.Pos{Space: r.to.Space, X: p.X + r.by.X, Y: p.Y + r.by.Y}
		if moved.Check() == nil {
			m.count(&r.tally)
			return moved
		}
	}
	if inArea && r.to != nil {
		return p
	}
	if inArea {
		m.count(&r.tally)
	}
	p.Space = m.name(Space, p.Space)
	return p
}

// tileEdit returns an edit as it is now, and its space.
func (m *mover) tileEdit(space string, e record.TileEdit) (string, record.TileEdit) {
	was := worlditem.Pos{Space: space, X: e.Center.X, Y: e.Center.Y}
	at := m.pos(was)
	if r, inArea := m.former.at(was); inArea && r.to == nil {
		if _, covered := m.present.at(at); covered { // it would spoil that area, and could not be told from its own edits
			at.Space, r.parked = r.parkedSpace(), true
		}
	}
	e.Center, e.Layer, e.Fill.Tile = at.Vec(), m.layerName(e.Layer), m.tile(e.Fill.Tile)
	return at.Space, e
}

// name returns the present name of a layer, a tileset or a space.
func (m *mover) name(of, name string) string {
	for _, r := range m.renames {
		if r.From == name && r.Of == of {
			m.count(&r.tally)
			return r.To
		}
	}
	return name
}

// tilesetName also follows a name that stands for a part of a tileset, as in "name#part".
func (m *mover) tilesetName(name string) string {
	base, part, isPart := strings.Cut(name, "#")
	if now := m.name(Tileset, name); now != name || !isPart {
		return now
	}
	return m.name(Tileset, base) + "#" + part
}

// layerName also follows a layer that has a condition.
func (m *mover) layerName(key string) string {
	name := withoutCondition(key)
	if now := m.name(Layer, key); now != key || name == key {
		return now
	}
	return m.name(Layer, name) + key[len(name):]
}

func withoutCondition(key string) string {
	if i := strings.LastIndex(key, record.ConditionMark); i >= 0 {
		return key[:i]
	}
	return key
}

func (m *mover) sheet(name string) *sheet {
	if m.sheets[name] == nil {
		m.sheets[name] = &sheet{columns: m.content.Columns(name)}
	}
	return m.sheets[name]
}

// tile returns the tile that now has a saved one's picture.
func (m *mover) tile(t worlditem.Tile) worlditem.Tile {
	if t.IsZero() {
		return t
	}
	t.Set = m.tilesetName(t.Set)
	s := m.sheet(t.Set)
	if !s.changed() || t.Index < 0 {
		return t
	}
	row, col := int64(t.Index)/int64(s.was), int64(t.Index)%int64(s.was)
	index := row*int64(s.columns) + col
	if col >= int64(s.columns) || index != int64(int32(index)) {
		m.count(&s.lost)
		return t
	}
	m.count(&s.kept)
	t.Index = int32(index)
	return t
}

// record returns what the profile is to remember. Unless all of it has been gone through, no missing area is forgotten.
func (m *mover) record(passed bool) record.Content {
	out := m.now
	for _, a := range m.moves {
		if a.to != nil || passed && a.tally == (tally{}) {
			continue
		}
		missing := a.from
		missing.Space, missing.Missing = m.name(Space, missing.Space), true
		out.Areas = append(out.Areas, missing)
		missing.Space = a.parkedSpace()
		if a.parked && !slices.ContainsFunc(m.moves, func(other *move) bool { return other.from == missing }) {
			out.Areas = append(out.Areas, missing)
		}
	}
	columns := make(map[string]int)
	for name, s := range m.sheets {
		columns[name] = cmp.Or(s.columns, s.was)
	}
	out.Tilesets = counts(columns)
	return out
}

// notes says what has moved.
func (m *mover) notes() (notes []Note) {
	for _, a := range m.moves {
		switch {
		case a.moves() && (!a.from.Missing || a.tally != tally{}):
			notes = append(notes, a.note(AreaMoved, a.to.Name, originOf(&a.from).String(), originOf(&a.to.Area).String()))
		case a.to == nil && !a.from.Missing && a.tally != tally{}:
			notes = append(notes, a.unplaced(AreaMissing, a.from.Name))
		}
	}
	for _, r := range m.renames {
		notes = append(notes, r.note(r.Of+renamed, r.To, r.From, r.To))
	}
	for _, set := range m.record(true).Tilesets {
		s := m.sheets[set.Name]
		if s.changed() {
			notes = append(notes, s.kept.note(ColumnsChanged, set.Name, strconv.Itoa(s.was), strconv.Itoa(s.columns)))
		}
		if s.lost != (tally{}) {
			notes = append(notes, s.lost.unplaced(PictureMissing, set.Name))
		}
	}
	return notes
}
