package tiled

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"io/fs"
	"iter"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/world/internal/mapfile/colors"

	"github.com/hinterland/hinterland/world/internal/mapfile"
)

const (
	// maxDepth bounds the nesting of a file, and of the classes in a property.
	maxDepth = 200
	// maxNodes bounds the elements or values of a file, apart from its cells.
	maxNodes = 1 << 23
)

var (
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errTooMany = fmt.Errorf("it has more than %d elements", maxNodes)
)

// node is an element of a TMX file. A JSON file is given the same shape, so one
// reader serves both, and either kind may refer to the other. A nil node has
// no attributes and no children.
type node struct {
	name     string
	attrs    []attr
	children []*node
	text     []byte
}

type attr struct{ name, value string }

// document is a parsed file.
type document struct {
	*node
	file, dir string
}

// readDocument reads the file that ref names from the folder dir. Its content,
// not its extension, says whether it is XML or JSON.
func readDocument(fsys fs.FS, dir, ref string) (document, error) {
	name, err := mapfile.Resolve(fsys, dir, ref)
	if err != nil {
		return document{}, err
	}
	text, err := mapfile.ReadText(fsys, name)
	if err != nil {
		return document{}, err
	}
	var root *node
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		err = errors.New("the file is empty")
	case start[0] == '<':
		root, err = parseXML(text)
	case start[0] == '{':
		root, err = parseJSON(text)
	default:
		err = errors.New("this is neither XML nor a JSON object")
	}
	if err != nil {
		if !errors.Is(err, errTooDeep) && !errors.Is(err, errTooMany) {
			err = mapfile.Malformed(err)
		}
		return document{}, fmt.Errorf("%q: %w", name, err)
	}
	return document{root, name, path.Dir(name)}, nil
}

// expect returns an error unless the file is of a kind, such as "map".
func (d document) expect(kind string) error {
	switch d.name {
	case kind:
		return nil
	case "map", "tileset", "template", "world":
		return fmt.Errorf("%q: this is a %s, not a %s", d.file, d.name, kind)
	}
	return fmt.Errorf("%q: this is not a Tiled %s", d.file, kind)
}

func (n *node) lookup(name string) (string, bool) {
	if n != nil {
		for _, a := range n.attrs {
			if a.name == name {
				return a.value, true
			}
		}
	}
	return "", false
}

func (n *node) get(name string) string {
	value, _ := n.lookup(name)
	return value
}

func (n *node) has(name string) bool {
	_, ok := n.lookup(name)
	return ok
}

// class returns what Tiled 1.9 calls class, and other versions type.
func (n *node) class() string { return cmp.Or(n.get("class"), n.get("type")) }

// searchCost is how many values a search of the node counts as: 0 unless it is very large.
func (n *node) searchCost() int {
	if n == nil {
		return 0
	}
	return (len(n.attrs) + len(n.children)) / 64
}

func (n *node) all(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if n == nil {
			return
		}
		for _, c := range n.children {
			if c.name == name && !yield(c) {
				return
			}
		}
	}
}

func (n *node) child(name string) *node {
	for c := range n.all(name) {
		return c
	}
	return nil
}

// fields reads a node's attributes as typed values, and keeps the first error.
type fields struct {
	*node
	err error
}

func (f *fields) fail(name, want string) {
	switch {
	case f.err != nil:
	case !f.has(name):
		f.err = fmt.Errorf("%q is missing", name)
	default:
		f.err = fmt.Errorf("%q is %.40q, which is not %s", name, f.get(name), want)
	}
}

func (f *fields) number(name string, fallback, lo, hi float64) float64 {
	text, ok := f.lookup(name)
	if !ok && fallback >= lo {
		return fallback
	}
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(lo <= v && v <= hi) {
		f.fail(name, fmt.Sprintf("a number from %.10g to %.10g", lo, hi))
		return max(fallback, lo)
	}
	return v
}

// required is the fallback of an attribute that must be present.
const required = math.MinInt32

func (f *fields) whole(name string, fallback, lo, hi int) int {
	v := f.number(name, float64(fallback), float64(lo), float64(hi))
	if v != math.Trunc(v) {
		f.fail(name, "a whole number")
	}
	return int(v)
}

// offset reads a coordinate that is 0 unless given.
func (f *fields) offset(name string) float64 { return f.number(name, 0, -maxPlace, maxPlace) }

func (f *fields) opacity() float64 {
	return min(max(f.number("opacity", 1, -maxPlace, maxPlace), 0), 1)
}

func (f *fields) flag(name string, fallback bool) bool {
	text, ok := f.lookup(name)
	if !ok {
		return fallback
	}
	v, err := strconv.ParseBool(strings.TrimSpace(text))
	if err != nil {
		f.fail(name, "true or false")
	}
	return v
}

// color returns the zero colour if there is none.
func (f *fields) color(name string) color.NRGBA {
	c, ok := colors.Parse(f.get(name))
	if !ok && f.get(name) != "" {
		f.fail(name, "a colour")
	}
	return c
}

// choice returns the index of the attribute's value among options, or 0 without one.
func (f *fields) choice(name string, options ...string) int {
	i := slices.Index(options, f.get(name))
	if i < 0 && f.get(name) != "" {
		f.fail(name, "one of "+strings.Join(options, ", "))
	}
	return max(i, 0)
}
