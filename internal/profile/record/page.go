package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// Page is the stored form of a Group, or of the part of one that lies in a range of
// IDs. A tile edit's ID, here and in the maps, is its TileEdit.ID.
type Page struct {
	Group
	// Revisions says which commit wrote each item, tile edit and action, in a profile
	// that has branches. It may lack some, and may have others that the Group has lost.
	Revisions map[worlditem.ID]Revision
	// Order sorts the tile edits and actions of several pages as they were made.
	// It is nil for a Page that is a whole record.
	Order map[worlditem.ID]int64
	// Directory has the first ID of each page's range, starting with the zero ID.
	// A Page with a Directory has nothing else.
	Directory []worlditem.ID
}

// Detail says how much of a Page to decode.
type Detail uint8

const (
	// Contents leaves out the Revisions, which a load has no use for.
	Contents Detail = iota
	// Everything is needed to write the Page back.
	Everything
)

// ID stands for the layer and cell of an edit. Those of a row of cells sort together.
func (e TileEdit) ID() worlditem.ID {
	x, y := e.Center.X+0, e.Center.Y+0 // the sum turns minus zero into zero
	var b [worlditem.IDSize]byte
	binary.BigEndian.PutUint64(b[0:], math.Float64bits(x))
	binary.BigEndian.PutUint64(b[8:], math.Float64bits(y))
	exact := crc32.ChecksumIEEE(b[:])
	for i, word := range [...]uint32{crc32.ChecksumIEEE([]byte(e.Layer)), math.Float32bits(float32(y)), math.Float32bits(float32(x)), exact} {
		binary.BigEndian.PutUint32(b[4*i:], word)
	}
	return worlditem.IDFromBytes(b)
}

// SetRevision notes which commit wrote an item, tile edit or action.
func (p *Page) SetRevision(id worlditem.ID, r Revision) {
	switch {
	case r == Revision{}:
		delete(p.Revisions, id)
	case p.Revisions == nil:
		p.Revisions = map[worlditem.ID]Revision{id: r}
	default:
		p.Revisions[id] = r
	}
}

// orderedIDs returns the IDs of the tile edits and then of the actions.
func (g *Group) orderedIDs() (ids []worlditem.ID) {
	for _, e := range g.Tiles {
		ids = append(ids, e.ID())
	}
	for _, a := range g.Actions {
		ids = append(ids, a.ID)
	}
	return ids
}

// boundingIDs returns some IDs of the entries, with the least and the greatest among them.
func (g *Group) boundingIDs() []worlditem.ID {
	ids := g.orderedIDs()
	if n := len(g.Items); n > 0 {
		ids = append(ids, g.Items[0].ID(), g.Items[n-1].ID())
	}
	if n := len(g.Gone); n > 0 {
		ids = append(ids, g.Gone[0], g.Gone[n-1])
	}
	return ids
}

// revisedIDs returns the IDs of all that can have a Revision, as they are stored.
func (g *Group) revisedIDs() []worlditem.ID {
	ids := make([]worlditem.ID, len(g.Items))
	for i, row := range g.Items {
		ids[i] = row.ID()
	}
	return append(ids, g.orderedIDs()...)
}

// Append encodes p as its Group, or, if it has more than that, as
//
//	[stamp, [item...], [gone ID...], [tile edit...], [action...], [run...], [order...], [first ID...]]
//
// A run, [count, branch, commit], gives the revision of the next few items, tile edits and actions.
func (p *Page) Append(b []byte) []byte {
	if len(p.Revisions)+len(p.Order)+len(p.Directory) == 0 {
		return p.Group.Append(b)
	}
	b = pack.AppendList(p.appendValues(pack.Array(b, 8)), p.runs(), appendRun)
	var ordered []worlditem.ID
	if len(p.Order) > 0 {
		ordered = p.orderedIDs()
	}
	b = pack.AppendList(b, ordered, func(b []byte, id worlditem.ID) []byte { return pack.Int(b, p.Order[id]) })
	return pack.AppendList(b, p.Directory, codec.AppendID)
}

type run struct {
	count uint64
	Revision
}

func (p *Page) runs() (runs []run) {
	if len(p.Revisions) == 0 {
		return nil
	}
	for _, id := range p.revisedIDs() {
		if r := p.Revisions[id]; len(runs) == 0 || runs[len(runs)-1].Revision != r {
			runs = append(runs, run{Revision: r})
		}
		runs[len(runs)-1].count++
	}
	return runs
}

func appendRun(b []byte, r run) []byte {
	return pack.Int(pack.String(pack.Uint(pack.Array(b, 3), r.count), r.Branch), r.Commit)
}

func readRun(r *pack.Reader) run {
	wantArray(r, 3)
	return run{r.Uint(32), Revision{string(r.Text()), int64(r.Uint(63))}}
}

// DecodePage undoes Page.Append. The result points into payload. A nil payload is an empty Page.
func DecodePage(payload []byte, detail Detail) (p Page, err error) {
	if payload == nil {
		return p, nil
	}
	r := pack.NewReader(payload)
	long := wantArrayOf(&r, 5, 8)
	p.Group = readGroupValues(&r)
	if long {
		if detail == Everything {
			p.readRevisions(&r)
		} else {
			r.Raw()
		}
		p.readOrder(&r)
		p.readDirectory(&r)
	}
	if err := r.End(); err != nil {
		return Page{}, damaged(err)
	}
	return p, nil
}

func (p *Page) readRevisions(r *pack.Reader) {
	runs := pack.List(r, 4, readRun)
	if len(runs) == 0 || r.Err() != nil {
		return
	}
	ids := p.revisedIDs()
	for _, run := range runs {
		if run.count > uint64(len(ids)) {
			r.Fail(errors.New("it has more revisions than entries"))
			return
		}
		for _, id := range ids[:run.count] {
			p.SetRevision(id, run.Revision)
		}
		ids = ids[run.count:]
	}
}

func (p *Page) readOrder(r *pack.Reader) {
	n := r.Array()
	if n == 0 {
		return
	}
	ids := p.orderedIDs()
	if n != len(ids) {
		r.Fail(fmt.Errorf("it orders %d tile edits and actions, and has %d", n, len(ids)))
		return
	}
	p.Order = make(map[worlditem.ID]int64, n)
	for _, id := range ids {
		p.Order[id] = r.Int(64)
	}
}

func (p *Page) readDirectory(r *pack.Reader) {
	p.Directory = pack.List(r, worlditem.IDSize, codec.ReadID)
	if len(p.Directory) == 0 {
		return
	}
	if !p.Empty() || !p.Directory[0].IsZero() || !ascending(p.Directory[1:], func(id worlditem.ID) worlditem.ID { return id }) {
		r.Fail(errors.New("its list of pages is malformed"))
	}
}

// PageOf returns the index in the Directory of the page that an ID belongs in.
func (p *Page) PageOf(id worlditem.ID) int {
	i, found := slices.BinarySearchFunc(p.Directory, id, worlditem.ID.Compare)
	if found {
		return i
	}
	return i - 1
}

// OpenPage opens and decodes an entry. A key with no value is an empty Page.
func (f *Framer) OpenPage(e store.Entry, detail Detail) (Page, error) {
	payload, err := f.Open(e)
	if err != nil {
		return Page{}, err
	}
	return DecodePage(payload, detail)
}

// OpenListed opens page i of those that head lists, which must be there and keep to its range.
func (f *Framer) OpenListed(head *Page, i int, e store.Entry, detail Detail) (Page, error) {
	p, err := f.OpenPage(e, detail)
	switch {
	case err != nil:
	case e.Value == nil:
		err = damaged(errors.New("it is missing"))
	case len(p.Directory) > 0 || slices.ContainsFunc(p.boundingIDs(), func(id worlditem.ID) bool { return head.PageOf(id) != i }):
		err = damaged(errors.New("it holds what belongs elsewhere"))
	}
	if err != nil {
		return Page{}, fmt.Errorf("page %d of %d: %w", i+1, len(head.Directory), err)
	}
	return p, nil
}
