package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// gidTable is the tilesets of one map or template, by rising first GID.
type gidTable []gidRange

type gidRange struct {
	first uint32
	set   *tileset
}

func (t gidTable) find(gid uint32) (*tileset, int32, error) {
	gid &= gidBits
	i := sort.Search(len(t), func(i int) bool { return t[i].first > gid }) - 1
	if i < 0 {
		return nil, 0, fmt.Errorf("no tileset has the tile ID %d", gid)
	}
	return t[i].set, int32(gid - t[i].first), nil
}

// readTilesets reads those that a file lists. The ones that it holds in itself
// are named after owner.
func (proj *project) readTilesets(doc document, owner string) (table gidTable, err error) {
	named := map[string]int{}
	for n := range doc.all("tileset") {
		f, ref := fields{node: n}, n.get("source")
		entry := gidRange{first: uint32(f.whole("firstgid", required, 1, gidBits))}
		if ref != "" {
			entry.set, err = proj.externalTileset(doc.dir, ref)
			if mapfile.Unusable(err) {
				entry.set, err = proj.lostTileset(doc.dir, ref, err), nil
			}
		} else {
			entry.set, err = proj.readTileset(owner+"#"+uniqueName(named, n.get("name")), document{n, doc.file, doc.dir})
		}
		if err = cmp.Or(f.err, err); err != nil {
			return nil, fmt.Errorf("tileset %.80q: %w", cmp.Or(ref, n.get("name")), err)
		}
		entry.set = proj.register(entry.set.name, entry.set).(*tileset)
		table = append(table, entry)
	}
	slices.SortStableFunc(table, func(a, b gidRange) int { return cmp.Compare(a.first, b.first) })
	return table, nil
}

// uniqueName numbers the second and later uses of a name.
func uniqueName(uses map[string]int, name string) string {
	for unique := name; ; unique = fmt.Sprintf("%s (%d)", name, uses[name]) {
		uses[unique]++
		if uses[unique] == 1 {
			return unique
		}
		if unique != name {
			uses[name]++
		}
	}
}

func (proj *project) externalTileset(dir, ref string) (*tileset, error) {
	if strings.HasPrefix(ref, ":/") || strings.HasPrefix(ref, "qrc:") {
		s := &tileset{name: ":/" + path.Base(ref)}
		s.warnings.Addf("tileset %.80q is built into the editor, so its tiles have no pictures", ref)
		return s, nil
	}
	file, err := mapfile.Resolve(proj.fsys, dir, ref)
	if err != nil {
		return nil, err
	}
	return proj.tilesets.Get(file, func() (*tileset, int, error) {
		doc, err := readDocument(proj.fsys, ".", file)
		if err != nil {
			return nil, 0, err
		}
		if err := doc.expect("tileset"); err != nil {
			return nil, 0, err
		}
		if doc.get("source") != "" {
			return nil, 0, errors.New("a tileset's file cannot refer to another tileset")
		}
		s, err := proj.readTileset(proj.relative(file), doc)
		return s, 0, err
	})
}

// lostTileset stands in for one that cannot be read. Its tiles keep their names, and so their saved edits.
func (proj *project) lostTileset(dir, ref string, cause error) *tileset {
	s := &tileset{name: proj.relative(filePath(dir, ref)), lost: true}
	s.warnings.Addf("tileset %v; its tiles have no pictures or properties", cause)
	return s
}

// template is an object that others start from. Its GID counts in its own tilesets.
type template struct {
	object   document
	tilesets gidTable
}

func (proj *project) template(dir, ref string) (*template, error) {
	key := dir + "\x00" + ref // spares each instance a look at the disk
	return proj.templates.Get(key, func() (*template, int, error) {
		doc, err := readDocument(proj.fsys, dir, ref)
		if err != nil {
			return nil, 0, err
		}
		t := &template{object: document{doc.child("object"), doc.file, doc.dir}}
		err = doc.expect("template")
		switch {
		case err != nil:
			return nil, 0, err
		case t.object.node == nil:
			err = errors.New("it has no object")
		case t.object.get("template") != "":
			err = errors.New("a template cannot have a template")
		default:
			t.tilesets, err = proj.readTilesets(doc, proj.relative(doc.file))
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%q: %w", doc.file, err)
		}
		return t, 0, nil
	})
}
