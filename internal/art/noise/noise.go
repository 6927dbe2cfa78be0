// Package noise makes the repeatable randomness of the demo world and its art.
package noise

import "math"

// RNG is a stream of random numbers. Its value is its whole state, so equal
// RNGs give equal numbers.
type RNG uint64

// At returns the stream that belongs to a point of a lattice.
func (d RNG) At(x, y int64) RNG {
	return RNG(mix(uint64(d) + uint64(x)*0x9e3779b97f4a7c15 + uint64(y)*0xc2b2ae3d27d4eb4f))
}

// Fork returns a stream unrelated to d and to its other forks.
func (d RNG) Fork(n uint64) RNG { return RNG(mix(mix(uint64(d)) ^ n)) }

// Next returns 64 random bits.
func (d *RNG) Next() uint64 {
	*d += 0x9e3779b97f4a7c15
	return mix(uint64(*d))
}

// N returns a number from 0 to n-1.
func (d *RNG) N(n int) int { return int(d.Next() >> 32 * uint64(n) >> 32) }

// Between returns a number from lo to hi, both included.
func (d *RNG) Between(lo, hi int) int { return lo + d.N(hi-lo+1) }

// Float returns a number from 0 up to 1.
func (d *RNG) Float() float64 { return float64(d.Next()>>11) / (1 << 53) }

// Chance is true with probability p.
func (d *RNG) Chance(p float64) bool { return d.Float() < p }

// Pick returns one of the choices.
func Pick[T any](d *RNG, choices ...T) T { return choices[d.N(len(choices))] }

var slopes = [8][2]float64{{1.3, .5}, {.5, 1.3}, {-.5, 1.3}, {-1.3, .5}, {-1.3, -.5}, {-.5, -1.3}, {.5, -1.3}, {1.3, -.5}}

// Smooth returns gradient noise from about -1 to 1, with features one unit wide.
func (d RNG) Smooth(x, y float64) float64 {
	fx, fy := math.Floor(x), math.Floor(y)
	ix, iy, u, v := int64(fx), int64(fy), x-fx, y-fy
	a, b := &slopes[d.At(ix, iy)&7], &slopes[d.At(ix+1, iy)&7]
	c, e := &slopes[d.At(ix, iy+1)&7], &slopes[d.At(ix+1, iy+1)&7]
	su := Ease(u)
	top := Lerp(a[0]*u+a[1]*v, b[0]*(u-1)+b[1]*v, su)
	bottom := Lerp(c[0]*u+c[1]*(v-1), e[0]*(u-1)+e[1]*(v-1), su)
	return Lerp(top, bottom, Ease(v))
}

// Rough adds ever finer and fainter octaves to Smooth.
func (d RNG) Rough(x, y float64, octaves int) float64 {
	sum, weight := 0.0, 1.0
	for range octaves {
		sum += weight * d.Smooth(x, y)
		// Turning each octave hides the lattice.
		x, y, weight = 2.1*x+1.2*y+.37, 2.1*y-1.2*x+.61, weight*.42
		d++
	}
	return sum
}

// Lerp goes from a to b as t goes from 0 to 1.
func Lerp(a, b, t float64) float64 { return a + (b-a)*t }

// Ease bends t from 0 to 1 so that it starts and stops gently.
func Ease(t float64) float64 { return t * t * (3 - 2*t) }

// Step is 0 up to lo, 1 from hi on, and eases between them.
func Step(lo, hi, x float64) float64 {
	switch {
	case x <= lo:
		return 0
	case x >= hi:
		return 1
	}
	return Ease((x - lo) / (hi - lo))
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
