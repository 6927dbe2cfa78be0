package chart

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

func TestChunksItemsAndDamageAreDrawnWhereTheyAre(t *testing.T) {
	s := store.NewMemory()
	story := inspecttest.Play(t, s)
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: "g/" + story.Away.String(), Value: []byte("spoiled")}}))
	c, err := Draw(t.Context(), inspect.New(s), Options{Area: worlditem.XYWH(0, 0, 512, 512), Size: 512})
	require.NoError(t, err)
	assert.Equal(t, []string{""}, c.Spaces)
	assert.Equal(t, image.Rect(0, 0, 512+legendWidth, 512), c.Image.Rect)
	assert.Equal(t, heavy, c.Image.At(200, 200), "the largest chunk")
	assert.Equal(t, damage, c.Image.At(300, 200))
	assert.Equal(t, paper, c.Image.At(200, 300))
	assert.Contains(t, kindColors, c.Image.At(100, 100), "the mule")
}

func TestAnySpaceCanBeDrawnEvenAnEmptyOne(t *testing.T) {
	s := store.NewMemory()
	inspecttest.Play(t, s)
	for space, items := range map[string]int{"cellar": 1, "moon": 0} {
		c, err := Draw(t.Context(), inspect.New(s), Options{Space: &space, Size: MinSize})
		require.NoError(t, err)
		assert.Equal(t, [2]int{items, items}, [2]int{c.Chunks, c.Items})
		assert.Equal(t, []string{"", "cellar"}, c.Spaces)
	}
}
