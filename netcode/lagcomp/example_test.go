package lagcomp_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/netcode/lagcomp"
)

func Example() {
	history := lagcomp.New[string](lagcomp.Config{})
	for tick := range int64(20) {
		hare := lagcomp.Circle(lagcomp.Vec{X: 2 * float64(tick), Y: 10}, 0.5)
		if err := errors.Join(history.Set("hare", hare), history.Record(tick)); err != nil {
			log.Fatal(err)
		}
	}

	seen := 7.5 // from netcode.Command.Seen
	hit, ok := history.At(seen).Ray(lagcomp.Vec{X: 15}, lagcomp.Vec{X: 15, Y: 100}, nil)
	fmt.Println(ok, hit.Key, hit.Point, hit.Destroyed)
	// Output: true hare {15 9.5} false
}
