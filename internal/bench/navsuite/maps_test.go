package navsuite

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParse checks that whatever is accepted can be searched.
func FuzzParse(f *testing.F) {
	f.Add("type octile\nheight 2\nwidth 3\nmap\n.T.\n...\n", "version 1\n1\tmy map.map\t3\t2\t0\t0\t2\t0\t4\n")
	f.Add("type octile\nheight 9\nwidth 3\nmap\n", "")
	f.Fuzz(func(t *testing.T, grid, scenarios string) {
		c, err := parse(grid, scenarios)
		for i := 0; err == nil && i < len(c.scenarios); i++ {
			s := c.scenarios[i]
			_, length := newPlain(c.land).find(s.from, s.to)
			require.True(t, length == 0 || length >= float64(max(s.to.X-s.from.X, s.to.Y-s.from.Y)))
		}
	})
}
