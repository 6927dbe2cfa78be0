package record

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// ContentKey holds the Content, unless that is empty.
const ContentKey = "content"

// Content is what a profile remembers of the content that it was played on.
type Content struct {
	Areas []Area
	// Tilesets has the columns of those that play has taken pictures from, in order of name.
	Tilesets []Count
	// Kinds has the level of the grid of each kind above level 0, in order of name.
	Kinds []Count
	// Renames are those that have been applied.
	Renames []Rename
}

// Area is where a level or a map lay.
type Area struct {
	ID, Name, Space string
	Bounds          worlditem.Rect
	// Origin is the point that its content was laid out from.
	Origin worlditem.Vec
	// Missing is set if the content no longer has it. It is remembered for what was saved in it.
	Missing bool
}

// Count is a number that goes with a name.
type Count struct {
	Name string
	N    int
}

// Rename is a change of a name.
type Rename struct {
	// Of is "layer", "tileset" or "space".
	Of, From, To string
}

// Empty reports whether there is nothing to remember.
func (c *Content) Empty() bool { return len(c.Areas)+len(c.Tilesets)+len(c.Kinds)+len(c.Renames) == 0 }

// Encode returns
//
//	[[area...], [[tileset, columns]...], [[kind, level]...], [[of, from, to]...]]
//	area: [ID, name, space, min x, min y, max x, max y, origin x, origin y, missing]
func (c *Content) Encode() []byte {
	b := pack.AppendList(pack.Array(nil, 4), c.Areas, appendArea)
	b = pack.AppendList(pack.AppendList(b, c.Tilesets, appendCount), c.Kinds, appendCount)
	return pack.AppendList(b, c.Renames, func(b []byte, r Rename) []byte {
		return pack.String(pack.String(pack.String(pack.Array(b, 3), r.Of), r.From), r.To)
	})
}

func appendArea(b []byte, a Area) []byte {
	b = pack.String(pack.String(pack.String(pack.Array(b, 10), a.ID), a.Name), a.Space)
	for _, v := range [...]worlditem.Vec{a.Bounds.Min, a.Bounds.Max, a.Origin} {
		b = pack.Float(pack.Float(b, v.X), v.Y)
	}
	return pack.Bool(b, a.Missing)
}

func appendCount(b []byte, c Count) []byte {
	return pack.Int(pack.String(pack.Array(b, 2), c.Name), int64(c.N))
}

// DecodeContent undoes Content.Encode. A nil payload is an empty Content.
func DecodeContent(payload []byte) (Content, error) {
	if payload == nil {
		return Content{}, nil
	}
	r := pack.NewReader(payload)
	wantArray(&r, 4)
	c := Content{pack.List(&r, 11, readArea), pack.List(&r, 3, readCount), pack.List(&r, 3, readCount), pack.List(&r, 4, readRename)}
	if err := r.End(); err != nil {
		return Content{}, damaged(err)
	}
	return c, nil
}

func readArea(r *pack.Reader) Area {
	wantArray(r, 10)
	a := Area{ID: string(r.Text()), Name: string(r.Text()), Space: string(r.Text())}
	for _, v := range [...]*worlditem.Vec{&a.Bounds.Min, &a.Bounds.Max, &a.Origin} {
		*v = worlditem.Vec{X: r.Float(), Y: r.Float()}
	}
	a.Missing = r.Bool()
	r.Fail(a.Check())
	return a
}

// Check returns an error unless the area lies where items can.
func (a *Area) Check() (err error) {
	for _, v := range [...]worlditem.Vec{a.Bounds.Min, a.Bounds.Max, a.Origin} {
		err = errors.Join(err, worlditem.Pos{Space: a.Space, X: v.X, Y: v.Y}.Check())
	}
	return err
}

func readCount(r *pack.Reader) Count {
	wantArray(r, 2)
	return Count{string(r.Text()), int(r.Uint(31))}
}

func readRename(r *pack.Reader) Rename {
	wantArray(r, 3)
	return Rename{string(r.Text()), string(r.Text()), string(r.Text())}
}

// ReadContent returns a store's Content.
func (f *Framer) ReadContent(ctx context.Context, s store.Store) (Content, error) {
	entries, err := s.Read(ctx, []string{ContentKey})
	if err != nil {
		return Content{}, err
	}
	payload, err := f.Open(entries[0])
	if err != nil {
		return Content{}, err
	}
	return DecodeContent(payload)
}

// WriteOf returns the write that stores a Content.
func (f *Framer) WriteOf(c *Content) store.Write {
	if c.Empty() {
		return store.Write{Key: ContentKey}
	}
	return store.Write{Key: ContentKey, Value: f.Seal(ContentKey, c.Encode())}
}
