package solid

import "slices"

// convexPieces returns clockwise convex polygons that cover an outline. One that has no area gives its sides.
func convexPieces(outline []Vec) [][]Vec {
	points := slices.Compact(slices.Clone(outline))
	if n := len(points); n > 1 && points[0] == points[n-1] {
		points = points[:n-1]
	}
	if len(points) < 2 {
		return nil
	}
	if len(points) == 2 {
		return [][]Vec{points}
	}
	if twiceArea(points) < 0 {
		slices.Reverse(points)
	}
	if crossesItself(points) || twiceArea(points) == 0 {
		return sides(points)
	}
	var pieces [][]Vec
	for !convex(points) {
		i := findEar(points)
		if i < 0 {
			return append(pieces, sides(points)...)
		}
		if a, b, c := corner(points, i); turn(a, b, c) > 0 {
			pieces = append(pieces, []Vec{a, b, c})
		}
		points = slices.Delete(points, i, i+1)
	}
	return append(pieces, points)
}

func twiceArea(points []Vec) (sum float64) {
	for i := 2; i < len(points); i++ {
		sum += turn(points[0], points[i-1], points[i])
	}
	return sum
}

// turn is positive if the way from a through b to c bends clockwise.
func turn(a, b, c Vec) float64 { return Cross(Sub(b, a), Sub(c, b)) }

func corner(points []Vec, i int) (before, at, after Vec) {
	n := len(points)
	return points[(i+n-1)%n], points[i], points[(i+1)%n]
}

func convex(points []Vec) bool {
	for i := range points {
		if a, b, c := corner(points, i); turn(a, b, c) < 0 || turn(a, b, c) == 0 && dot(Sub(b, a), Sub(c, b)) <= 0 {
			return false
		}
	}
	return true
}

func crossesItself(points []Vec) bool {
	for i := range points {
		_, a, b := corner(points, i)
		for j := range i {
			if _, c, d := corner(points, j); turn(a, b, c)*turn(a, b, d) < 0 && turn(c, d, a)*turn(c, d, b) < 0 {
				return true
			}
		}
	}
	return false
}

// findEar returns a corner that can be cut off, or -1.
func findEar(points []Vec) int {
	for i := 0; i < len(points) && len(points) > 3; i++ {
		a, b, c := corner(points, i)
		within := func(p Vec) bool {
			return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0
		}
		if turn(a, b, c) >= 0 && !slices.ContainsFunc(points, within) {
			return i
		}
	}
	return -1
}

func sides(points []Vec) (lines [][]Vec) {
	for i := range points {
		if _, a, b := corner(points, i); a != b {
			lines = append(lines, []Vec{a, b})
		}
	}
	return lines
}

// Subtract returns convex pieces of what a convex polygon has outside another.
func Subtract(from, hole []Vec) (pieces [][]Vec) {
	if twiceArea(hole) < 0 {
		hole = slices.Clone(hole)
		slices.Reverse(hole)
	}
	const sliver = Slop * Slop
	for i := 0; i < len(hole) && len(from) > 2; i++ {
		_, a, b := corner(hole, i)
		if outside := clip(from, b, a); max(twiceArea(outside), -twiceArea(outside)) > sliver && a != b {
			pieces = append(pieces, outside)
		}
		from = clip(from, a, b)
	}
	return pieces
}

// clip returns the part of a convex polygon that lies clockwise of the line from a to b.
func clip(points []Vec, a, b Vec) (kept []Vec) {
	for i := range points {
		_, p, q := corner(points, i)
		sideP, sideQ := turn(a, b, p), turn(a, b, q)
		if sideP >= 0 {
			kept = append(kept, p)
		}
		if sideP*sideQ < 0 {
			kept = append(kept, Add(p, Scale(Sub(q, p), sideP/(sideP-sideQ))))
		}
	}
	return kept
}
