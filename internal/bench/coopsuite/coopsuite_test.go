package coopsuite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/bench/measure"
)

func TestAQuickRunGivesEveryFigure(t *testing.T) {
	figures, err := Run(measure.Options{Quick: true, Progress: func(string) {}})
	require.NoError(t, err)
	var keys []string
	for _, f := range figures {
		keys = append(keys, f.Key)
	}
	require.Subset(t, keys, []string{"crowd_host_ratio", "crowd_host_mbit", "thin_action_ms", "guest16_owner_ms"})
}
