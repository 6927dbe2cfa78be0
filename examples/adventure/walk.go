package main

import (
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// feet is the box that someone at pos takes up.
func feet(pos world.Pos) world.Rect { return worlditem.XYWH(pos.X-4, pos.Y-7, 8, 6) }

// canWalk reports whether a step is free. Ground that has not loaded is not.
func canWalk(w *world.World, from, to world.Pos) bool {
	box := feet(to)
	if !w.TilesLoaded(to.Space, box) {
		return false
	}
	for _, layer := range []string{"Ground", "Walls"} {
		for _, fill := range w.TilesIn(layer, to.Space, box) {
			if w.Source().Tileset(fill.Tile.Set).Props(fill.Tile.Index)["Solid"] == true {
				return false
			}
		}
	}
	for item := range w.Items(to.Space, box) {
		// Someone who has had a door shut on them can still step out of it.
		if b := solidPart(item); !b.Empty() && b.Overlaps(box) && !b.Overlaps(feet(from)) {
			return false
		}
	}
	return true
}

// solidPart returns what of an item blocks the way, which may be nothing.
func solidPart(item world.Item) world.Rect {
	pos := item.Pos()
	switch item.Kind() {
	case "Door":
		if door, _ := world.Get[Door](item); !door.Open {
			return item.Bounds()
		}
	case "Lighthouse":
		return worlditem.XYWH(pos.X-12, pos.Y-14, 24, 12)
	case "Tree", "Chest", "Sign", "Keeper", "Waystone":
		return worlditem.XYWH(pos.X-5, pos.Y-7, 10, 5)
	}
	return world.Rect{}
}

// slide takes as much of a step as is free, one axis at a time.
func slide(w *world.World, pos world.Pos, step world.Vec) world.Pos {
	if to := pos.Add(step.X, 0); step.X != 0 && canWalk(w, pos, to) {
		pos = to
	}
	if to := pos.Add(0, step.Y); step.Y != 0 && canWalk(w, pos, to) {
		pos = to
	}
	return pos
}
