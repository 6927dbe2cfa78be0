package party

import (
	"fmt"

	"github.com/hinterland/hinterland/world/coop"
)

// DescribeTransfer says in a few words how far a copy or a merge has got.
func DescribeTransfer(t coop.Transfer) string {
	what := map[coop.Stage]string{
		coop.Copying: "Copying the profile", coop.Uploading: "Sending changes to the host", coop.Merging: "Merging profiles",
	}[t.Stage]
	switch {
	case max(t.Done, t.Total) < 50_000: // it would show as 0.0
	case t.Total > 0:
		return fmt.Sprintf("%s: %.1f of %.1f MB", what, float64(t.Done)/1e6, float64(t.Total)/1e6)
	case t.Done > 0:
		return fmt.Sprintf("%s: %.1f MB read", what, float64(t.Done)/1e6)
	}
	return what
}
