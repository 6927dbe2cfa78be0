// Package coopsuite measures co-op in a crowd: players who walk among 2,000 walkers, all in
// sight of each other, on a simulated network with a round trip of 100 ms.
package coopsuite

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/bench/measure"
)

// Run measures the suite.
func Run(o measure.Options) (figures []measure.Figure, err error) {
	// Every player's world runs in this process, so the larger sessions are shorter.
	walkers, frames, sizes := o.Size(2000), map[int]int{4: 300, 16: 300, 32: 90}, []int{16, 4, 32}
	if o.Quick {
		sizes = []int{16}
	}
	for _, players := range sizes {
		for _, owner := range []string{"host", "guest"} {
			o.Progress(fmt.Sprintf("%d players, with a %s as the owner", players, owner))
			c, err := measureCrowd(walkers, players, owner == "guest", o.Size(frames[players]))
			if err != nil {
				return nil, err
			}
			if players == 16 && owner == "host" {
				figures = append(figures,
					measure.Figure{Key: "crowd_host_ratio", Value: c.ownerMs / c.aloneMs, Target: "≤ 12"},
					measure.Figure{Key: "crowd_host_mbit", Value: c.hostMbit, Target: "≤ 12"},
					measure.Figure{Key: "alone_ms", Value: c.aloneMs})
			}
			figures = append(figures, c.figures(fmt.Sprintf("%s%d_", owner, players), owner == "guest")...)
		}
	}
	o.Progress("a thin link")
	thin, err := measureThinLink(walkers, o.Size(20))
	return append(figures, thin...), err
}
