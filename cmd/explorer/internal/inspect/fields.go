package inspect

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxFields is more than any line has, and keeps looking them up cheap.
const maxFields = 64

// fields reads the keys of one imported object. An absent or null key gives the
// zero value. Only the first error is kept; see done.
type fields struct {
	unread []field
	err    error
}

type field struct{ name, value []byte }

func fieldsOf(packed []byte) *fields {
	f, r := new(fields), pack.NewReader(packed)
	n := r.Map()
	if n > maxFields {
		r.Fail(fmt.Errorf("it has %d keys", n))
	}
	f.unread = make([]field, 0, min(n, maxFields))
	for i := 0; i < n && r.Err() == nil; i++ {
		if name := r.Text(); !r.SkipNil() {
			f.unread = append(f.unread, field{name, r.Raw()})
		}
	}
	f.err = r.Err()
	return f
}

// done returns the first error, or one for a key that nothing has read.
func (f *fields) done() error {
	if len(f.unread) > 0 && f.err == nil {
		return fmt.Errorf("the key %.80q is unknown", f.unread[0].name)
	}
	return f.err
}

func (f *fields) check(name string, err error) {
	if err != nil && f.err == nil {
		f.err = fmt.Errorf("%s: %w", name, err)
	}
}

func (f *fields) index(name string) int {
	return slices.IndexFunc(f.unread, func(x field) bool { return string(x.name) == name })
}

func (f *fields) has(name string) bool { return f.index(name) >= 0 }

func (f *fields) need(names ...string) {
	for _, name := range names {
		if !f.has(name) && f.err == nil {
			f.err = fmt.Errorf("the key %q is missing", name)
		}
	}
}

// raw takes a key's encoded value.
func (f *fields) raw(name string) []byte {
	i := f.index(name)
	if i < 0 {
		return nil
	}
	value := f.unread[i].value
	f.unread = slices.Delete(f.unread, i, i+1)
	return value
}

func take[T any](f *fields, name string, read func(*pack.Reader) T) (v T) {
	if value := f.raw(name); value != nil {
		r := pack.NewReader(value)
		v = read(&r)
		f.check(name, r.Err())
	}
	return v
}

func (f *fields) text(name string) string   { return string(take(f, name, (*pack.Reader).Text)) }
func (f *fields) float(name string) float64 { return take(f, name, (*pack.Reader).Float) }

func (f *fields) float32(name string) float32 {
	v := f.float(name)
	if math.Abs(v) > math.MaxFloat32 && !math.IsInf(v, 0) {
		f.check(name, fmt.Errorf("%g does not fit float32", v))
	}
	return float32(v)
}

func (f *fields) int(name string, bits int) int64 {
	return take(f, name, func(r *pack.Reader) int64 { return r.Int(bits) })
}

func (f *fields) uint(name string, bits int) uint64 {
	return take(f, name, func(r *pack.Reader) uint64 { return r.Uint(bits) })
}

func (f *fields) flag(name string) bool {
	return take(f, name, func(r *pack.Reader) bool { return r.Bool() })
}

func (f *fields) id(name string) worlditem.ID {
	if !f.has(name) {
		return worlditem.ID{}
	}
	id, err := worlditem.ParseID(f.text(name))
	f.check(name, err)
	return id
}

func (f *fields) group(name string) wigroup.Key {
	f.need(name)
	key, err := wigroup.ParseKey(f.text(name))
	f.check(name, err)
	return key
}

// object returns the encoded value of a key that must hold a map.
func (f *fields) object(name string) []byte {
	return take(f, name, func(r *pack.Reader) []byte {
		value := r.Rest()
		r.Map()
		return value
	})
}

func (f *fields) tile() worlditem.Tile {
	return worlditem.Tile{Set: f.text("set"), Index: int32(f.int("index", 32)), Flip: worlditem.Flip(f.uint("flip", 8))}
}

// timestamp reads RFC 3339, and the spellings of it that other tools write.
func (f *fields) timestamp(name string) time.Time {
	if !f.has(name) {
		return time.Time{}
	}
	text := strings.Replace(f.text(name), " ", "T", 1)
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	f.check(name, fmt.Errorf("%.40q is not a time like 2030-12-31T23:59:00Z", text))
	return time.Time{}
}

// inner reads a key that holds an object.
func inner[T any](f *fields, name string, read func(*fields) T) T {
	return take(f, name, objectReader(read))
}

// innerList reads a key that holds a list of objects.
func innerList[T any](f *fields, name string, read func(*fields) T) []T {
	return take(f, name, func(r *pack.Reader) []T { return pack.List(r, 1, objectReader(read)) })
}

func objectReader[T any](read func(*fields) T) func(*pack.Reader) T {
	return func(r *pack.Reader) T {
		f := fieldsOf(r.Raw())
		v := read(f)
		r.Fail(f.done())
		return v
	}
}
