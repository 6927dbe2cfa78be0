package ldtk

import (
	"cmp"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// tocEntry is one entity in the project's table of contents.
type tocEntry struct {
	level     string
	radius    float64
	hasRadius bool // the table tells the radius, even if that is "none"
}

func (k *entityKind) readTOC(toc *tocJSON) {
	if toc == nil {
		return
	}
	k.inTOC = true
	for _, ref := range toc.Instances {
		k.tocEntries = append(k.tocEntries, tocEntry{level: ref.LevelIID})
	}
	for _, data := range toc.InstancesData {
		l := tocEntry{level: data.IIDs.LevelIID}
		if k.radius != nil && data.Fields[k.radius.Identifier] != nil {
			radius, err := decode[float64](data.Fields[k.radius.Identifier])
			l.radius, l.hasRadius = radius, err == nil && worlditem.CheckRadius(radius) == nil
		}
		k.tocEntries = append(k.tocEntries, l)
	}
}

// mayBeTaken reports whether some entity of the kind could belong to the chunk's level.
func (k *entityKind) mayBeTaken(req world.Request) bool {
	if req.Takes(k.Identifier, 0) {
		return true
	}
	if k.radius == nil {
		return false
	}
	most := min(*cmp.Or(k.radius.Max, new(worlditem.MaxCoordinate)), worlditem.MaxCoordinate)
	// A level of the grid spans at least a doubling of the radius, so these steps miss none.
	for radius := max(*cmp.Or(k.radius.Min, new(0.0)), 1); radius < most; radius *= 1.5 {
		if req.Takes(k.Identifier, radius) {
			return true
		}
	}
	return most > 0 && req.Takes(k.Identifier, most)
}

// levelFilter tells which levels a chunk needs. The chunks of high levels
// cover a great many, and seldom take anything from them.
type levelFilter struct {
	bounds world.Rect
	all    bool
	only   map[string]bool // by key
}

func (p *project) filter(req world.Request) levelFilter {
	f := levelFilter{bounds: req.Bounds, all: req.TakesTiles()}
	if f.all {
		return f
	}
	f.only = map[string]bool{}
	for _, kind := range p.entities {
		if !kind.mayBeTaken(req) {
			continue
		}
		f.all = f.all || !kind.inTOC
		for _, l := range kind.tocEntries {
			if !l.hasRadius || req.Takes(kind.Identifier, l.radius) {
				f.only[l.level] = true
			}
		}
	}
	return f
}

func (f levelFilter) includes(lv *level) bool {
	return lv.reach.Overlaps(f.bounds) && (lv.content != nil || f.all || f.only[lv.key])
}
