package tiled_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tiled"
)

func millionCells() world.Source {
	text := tmx(`width="1024" height="1024" tilewidth="16" tileheight="16"`, ground+csv("L", strings.Repeat("1,2,3,4,", 1024*1024/4)))
	return tiled.Source(files{"m.tmx": text}.FS(), "m.tmx")
}

func BenchmarkOpenAMillionCells(b *testing.B) {
	src := millionCells()
	for b.Loop() {
		_, err := src.Describe(b.Context())
		require.NoError(b, err)
	}
}

func BenchmarkLoadAChunkOf256Cells(b *testing.B) {
	src, req := millionCells(), maptest.Chunk("", xywh(4096, 4096, 256, 256))
	_, err := src.Describe(b.Context())
	require.NoError(b, err)
	for b.Loop() {
		_, err = src.Load(b.Context(), req)
	}
	require.NoError(b, err)
}
