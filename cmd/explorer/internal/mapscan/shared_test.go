package mapscan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
)

func TestPublicMapsHaveTheirKnownCounts(t *testing.T) {
	const folder = "../../../../../shared/maps"
	table, err := os.ReadFile(filepath.Join(folder, "expected.tsv"))
	if err != nil {
		t.Skipf("the public maps are not beside the checkout: %v", err)
	}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	require.NotEmpty(t, rows)
	for _, row := range rows {
		name, want, _ := strings.Cut(strings.TrimSpace(row), "\t")
		t.Run(name, func(t *testing.T) {
			m, err := mapscan.Open(filepath.Join(folder, name))
			require.NoError(t, err)
			r, err := mapscan.Scan(t.Context(), m)
			require.NoError(t, err)
			assert.Equal(t, want, fmt.Sprintf("%d\t%d\t%d", r.Levels, r.Objects, r.Tiles))
		})
	}
}
