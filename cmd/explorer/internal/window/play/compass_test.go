package play_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
)

func TestTheCompassLeadsToEachKindThatCanBeFound(t *testing.T) {
	s := sit(t, nil)
	for _, kind := range assets.Kinds() {
		if !kind.Findable {
			continue
		}
		s.NextQuest()
		s.wait(1)
		require.NoError(t, s.World.Settle(t.Context()))
		s.wait(1)
		target, ok := s.Quest()
		require.True(t, ok, kind.Name)
		require.NoError(t, s.Viewer.MoveTo(target.Pos))
		require.NoError(t, s.World.Settle(t.Context()))
		s.wait(1)
		item, _ := s.World.Item(target.ID)
		assert.Equal(t, kind.Name, item.Kind())
	}
	s.NextQuest()
	_, ok := s.Quest()
	assert.False(t, ok)
}
