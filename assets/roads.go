package assets

import (
	"math"

	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
)

// Every city has a road to each of its four neighbours. A road is two corners
// wide, runs straight through town and winds in between.
const (
	straightTiles = 34
	routeStep     = 8 // tiles between waypoints
	// maxRouteCities is the longest journey that Route makes by road.
	maxRouteCities = 64
)

// eastRoad returns the upper row of the west-to-east road at a column of town's region.
func (d *Demo) eastRoad(town city, col int64) int64 {
	from, to := town, town
	if col < town.col {
		from = d.city(town.x-1, town.y)
	} else {
		to = d.city(town.x+1, town.y)
	}
	return wind(from.rng.Fork(1), col-from.col, to.col-from.col, from.row, to.row)
}

// southRoad returns the left column of the north-to-south road at a row of town's region.
func (d *Demo) southRoad(town city, row int64) int64 {
	from, to := town, town
	if row < town.row {
		from = d.city(town.x, town.y-1)
	} else {
		to = d.city(town.x, town.y+1)
	}
	return wind(from.rng.Fork(2), row-from.row, to.row-from.row, from.col, to.col)
}

// wind returns where a road lies across its direction, some way along its length.
func wind(rng noise.RNG, along, length, start, end int64) int64 {
	at := float64(along)
	t := noise.Step(straightTiles, float64(length-straightTiles), at)
	bend := 4 * t * (1 - t) * 15 * rng.Smooth(at/46, .5)
	return start + int64(math.Round(float64(end-start)*t+bend))
}

// Route returns waypoints from one place to another, ending with to. It goes
// by road from city to city, or straight if the two are in one city's region
// or over 64 cities apart.
func (d *Demo) Route(from, to world.Pos) []world.Pos {
	if from.Space != "" || to.Space != "" || !onLand(from.Vec()) || !onLand(to.Vec()) {
		return []world.Pos{to}
	}
	at, goal := d.cityAt(cornerAt(from.X, from.Y)), d.cityAt(cornerAt(to.X, to.Y))
	if hops := abs(goal.x-at.x) + abs(goal.y-at.y); hops == 0 || hops > maxRouteCities {
		return []world.Pos{to}
	}
	var road []world.Pos
	for at.x != goal.x || at.y != goal.y {
		road, at = d.leg(road, at, goal)
	}
	road = append(road, cornerPos(goal.col, goal.row))
	// Join and leave the road where it passes nearest.
	road = road[nearest(road, from):]
	return append(road[:nearest(road, to)+1], to)
}

// leg appends the road from at to its neighbour towards goal, and returns that neighbour.
func (d *Demo) leg(road []world.Pos, at, goal city) ([]world.Pos, city) {
	sign := func(n int64) int64 { return min(max(n, -1), 1) }
	if abs(goal.x-at.x) >= abs(goal.y-at.y) {
		dir := sign(goal.x - at.x)
		next := d.city(at.x+dir, at.y)
		for col := at.col; (next.col-col)*dir > 0; col += dir * routeStep {
			road = append(road, cornerPos(col, d.eastRoad(at, col)).Add(0, tileSize/2))
		}
		return road, next
	}
	dir := sign(goal.y - at.y)
	next := d.city(at.x, at.y+dir)
	for row := at.row; (next.row-row)*dir > 0; row += dir * routeStep {
		road = append(road, cornerPos(d.southRoad(at, row), row).Add(tileSize/2, 0))
	}
	return road, next
}

func nearest(points []world.Pos, to world.Pos) (best int) {
	for i, p := range points {
		if p.Dist(to) < points[best].Dist(to) {
			best = i
		}
	}
	return best
}
