package tiled

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// An object with a large radius is loaded from afar, which means opening
	// every map that might hold one. A world says how large radii may be.
	maxRadiusProperty = "MaxActiveRadius"
	defaultMaxRadius  = 512

	maxMaps, maxPatterns, maxPatternSize = 1 << 18, 256, 4096
)

// readWorld places a world's maps. It opens the first, where play starts, and
// any whose size the world does not give. It leaves out those that are unusable.
func (proj *project) readWorld(doc document, warnings *mapfile.Warnings) error {
	if err := proj.listMaps(doc, warnings); err != nil {
		return fmt.Errorf("%q: %w", doc.file, err)
	}
	var first *content
	var usable []*placement
	folders := map[string][]fs.DirEntry{}
	for _, p := range proj.places {
		var c *content
		var err error
		if first == nil || p.bounds.Empty() {
			c, err = proj.contentOf(p)
		} else if p.listed {
			err = proj.findMap(p.ref, folders)
		}
		if mapfile.Unusable(err) {
			warnings.Addf("%s", proj.leftOut(err))
			continue
		}
		if err != nil {
			return fmt.Errorf("%q: map %w", doc.file, err)
		}
		area := world.Area{Name: stem(path.Clean(strings.ReplaceAll(p.ref, `\`, "/")))}
		if c != nil {
			p.bounds, p.expected, area.Props, area.Outline = c.bounds, c.extent(), c.own, c.outline
		}
		if first == nil {
			first = c
			proj.startIn(c)
		}
		margin := float64(outsideMargin)
		if first.infinite { // such a map's size is listed, but not on which side of its corner it lies
			margin += max(p.bounds.Size().X, p.bounds.Size().Y)
		}
		p.expected, area.Bounds = p.expected.Union(p.bounds.Grow(margin)), p.bounds
		usable, proj.info.Areas = append(usable, p), append(proj.info.Areas, area)
		proj.info.Placements = append(proj.info.Placements, world.Placement{Area: area.Name, Origin: &p.corner, Measure: proj.measurer(p)})
	}
	if len(proj.places) == 0 {
		warnings.Addf("%q: the world has no maps", doc.file)
	}
	proj.places = usable
	guessReach(usable)
	return nil
}

// measurer returns the world.Placement.Measure of a map, whose listed size may be out of date.
func (proj *project) measurer(p *placement) func(context.Context) world.Rect {
	return func(context.Context) world.Rect {
		c, err := proj.contentOf(p)
		if err != nil {
			return p.bounds // the error shows when the map is needed
		}
		return c.bounds
	}
}

func (proj *project) leftOut(err error) string {
	return fmt.Sprintf("%q: map %v; it is left out", proj.file, err)
}

// findMap returns an error if a map's file is missing. Listing each folder once
// is quicker than asking after every file of a large world.
func (proj *project) findMap(ref string, folders map[string][]fs.DirEntry) error {
	file := filePath(proj.dir, ref)
	dir := path.Dir(file)
	entries, listed := folders[dir]
	if !listed && mapfile.Reaches(proj.fsys, dir) && !path.IsAbs(dir) {
		entries, _ = fs.ReadDir(proj.fsys, dir) // Resolve says what is wrong
		folders[dir] = entries
	}
	byName := func(e fs.DirEntry, name string) int { return cmp.Compare(e.Name(), name) }
	if _, found := slices.BinarySearchFunc(entries, path.Base(file), byName); found {
		return nil
	}
	_, err := mapfile.Resolve(proj.fsys, proj.dir, ref)
	if mapfile.Unusable(err) {
		return err
	}
	return nil // any other fault shows when the map is needed
}

func (proj *project) listMaps(doc document, warnings *mapfile.Warnings) error {
	reader := propReader{classes: proj.classes, warnf: warnings.Addf}
	props, err := reader.read("", doc)
	if err != nil {
		return err
	}
	isLimit := func(name string) bool { return mapfile.PlainName(name) == mapfile.PlainName(maxRadiusProperty) }
	if proj.maxRadius, err = radiusIn(props, isLimit, defaultMaxRadius); err != nil {
		return err
	}
	list := mapList{keys: map[string]int{}, files: map[string]bool{}}
	for n := range doc.all("map") {
		f, ref := fields{node: n}, n.get("filename")
		if ref == "" {
			return fmt.Errorf(`map number %d has no "fileName"`, len(list.places)+1)
		}
		bounds := worlditem.XYWH(f.offset("x"), f.offset("y"), f.offset("width"), f.offset("height"))
		if err := cmp.Or(f.err, list.add(ref, bounds, true)); err != nil {
			return fmt.Errorf("map %.80q: %w", ref, err)
		}
	}
	patterns := slices.Collect(doc.all("pattern"))
	if len(patterns) > maxPatterns {
		return fmt.Errorf("it has more than %d patterns", maxPatterns)
	}
	for _, n := range patterns {
		matches, err := list.match(proj.fsys, proj.dir, n)
		if err != nil {
			return fmt.Errorf("pattern %.80q: %w", n.get("regexp"), err)
		}
		if matches == 0 {
			warnings.Addf("%q: pattern %.80q matches no map", doc.file, n.get("regexp"))
		}
	}
	proj.places = list.places
	return nil
}

type mapList struct {
	places []*placement
	keys   map[string]int
	files  map[string]bool
}

func fileKey(ref string) string { return mapKey(ref) + strings.ToLower(path.Ext(ref)) }

func (l *mapList) add(ref string, bounds world.Rect, listed bool) error {
	if len(l.places) == maxMaps {
		return fmt.Errorf("the world has more than %d maps", maxMaps)
	}
	l.files[fileKey(ref)] = true
	l.places = append(l.places, &placement{ref: ref, key: uniqueName(l.keys, mapKey(ref)), corner: bounds.Min, bounds: bounds, listed: listed})
	return mapfile.CheckName("its path", ref)
}

// match adds the maps in dir that a pattern places, unless they have a place already.
func (l *mapList) match(fsys fs.FS, dir string, pattern *node) (matches int, err error) {
	re, err := compilePattern(pattern.get("regexp"))
	if err != nil {
		return 0, err
	}
	f := fields{node: pattern}
	step := world.Vec{X: f.number("multiplierx", 1, -maxPlace, maxPlace), Y: f.number("multipliery", 1, -maxPlace, maxPlace)}
	first := worlditem.XYWH(f.offset("offsetx"), f.offset("offsety"),
		f.number("mapwidth", math.Abs(step.X), 0, maxPlace), f.number("mapheight", math.Abs(step.Y), 0, maxPlace))
	if min(first.Size().X, first.Size().Y) <= 1 { // the names count pixels, and tell no size
		first.Max = first.Min
	}
	entries, err := fs.ReadDir(fsys, dir)
	if err = cmp.Or(f.err, err); err != nil {
		return 0, err
	}
	for _, entry := range entries {
		name := entry.Name()
		found := re.FindStringSubmatch(norm.NFC.String(name))
		if found == nil || entry.IsDir() || strings.HasPrefix(name, ".") || !hasExtension(name, ".tmx", ".tmj", ".json", ".xml") {
			continue // which passes over backups and the editor's half-written files
		}
		matches++
		if l.files[fileKey(name)] {
			continue
		}
		x, errX := strconv.ParseInt(found[1], 10, 32)
		y, errY := strconv.ParseInt(found[2], 10, 32)
		bounds := first.Add(world.Vec{X: float64(x) * step.X, Y: float64(y) * step.Y})
		if errX != nil || errY != nil || max(math.Abs(bounds.Min.X), math.Abs(bounds.Min.Y)) > maxPlace {
			return 0, fmt.Errorf("the name %q does not give a position within ±%d", name, maxPlace)
		}
		if err := l.add(name, bounds, false); err != nil {
			return 0, err
		}
	}
	return matches, nil
}

func compilePattern(text string) (*regexp.Regexp, error) {
	if len(text) > maxPatternSize {
		return nil, fmt.Errorf("it is longer than %d bytes", maxPatternSize)
	}
	re, err := regexp.Compile("(?i)" + norm.NFC.String(text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not in the syntax of Go's regular expressions: %.120q", err.Error())
	case re.NumSubexp() != 2:
		return nil, errors.New("it must capture two numbers, for X and Y")
	}
	return re, nil
}
