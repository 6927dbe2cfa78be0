package play_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
)

func TestAPitGivesAStoneForAWallThatBlocksTheWay(t *testing.T) {
	s := sit(t, store.NewMemory())
	s.walk(south, 10)
	s.Build()
	s.Dig()
	s.wait(3)
	require.Equal(t, 1, s.Stones())

	s.walk(east, 1)
	s.Build()
	s.wait(3)
	assert.Zero(t, s.Stones())
	from := s.Pos()
	s.walk(east, 20)
	assert.Less(t, s.Pos().Dist(from), 16.0)

	s.Dig()
	s.wait(3)
	assert.Equal(t, 1, s.Stones())
	s.walk(east, 20)
	assert.Greater(t, s.Pos().Dist(from), 32.0)
}
