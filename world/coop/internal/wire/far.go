package wire

import (
	"fmt"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Between a member and the host's world, about what is out of sight.
type (
	// AskSkip asks for the clock to be skipped to a tick. A Skipped answers.
	AskSkip struct{ Until int64 }
	// Skipped says how far a skip has got, and where it ends. It names the Attempt of the member's Hello.
	Skipped struct {
		Attempt        uint64
		Reached, Until int64
	}
	// Expected comes before the Grant of a chunk, and names the travellers that will be posted to it.
	Expected struct {
		Group      wigroup.Key
		Travellers IDs
	}
	// Survey asks for the travellers of an area.
	Survey struct {
		Token  uint64
		Survey seam.Survey
	}
	// Surveyed answers the Survey with that Token.
	Surveyed struct {
		Token      uint64
		Travellers List[seam.Traveller]
	}
)

func (*AskSkip) message()  {}
func (*Skipped) message()  {}
func (*Expected) message() {}
func (*Survey) message()   {}
func (*Surveyed) message() {}

func checkSkip(reached, until int64) error {
	if reached < 0 || reached > until || until > seam.MaxTick {
		return fmt.Errorf("a skip from tick %d to %d is out of range", reached, until)
	}
	return nil
}
