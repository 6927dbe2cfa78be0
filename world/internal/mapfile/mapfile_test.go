package mapfile_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"

	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
)

func decode(data string) (image.Image, error) {
	return mapfile.NewImages(maptest.Files{"a.img": data}.FS()).Load(mapfile.Image{Dir: ".", Path: "a.img"})
}

func sampleImages(t testing.TB) []string {
	var g, j, b bytes.Buffer
	img, err := decode(maptest.PNG(6, 4))
	require.NoError(t, err)
	require.NoError(t, errors.Join(gif.Encode(&g, img, nil), jpeg.Encode(&j, img, nil), bmp.Encode(&b, img)))
	return []string{maptest.PNG(6, 4), maptest.Aseprite(6, 4), b.String(), g.String(), j.String()}
}

func TestAnImagesContentDecidesItsFormat(t *testing.T) {
	for i, data := range sampleImages(t) {
		img, err := decode(data)
		require.NoError(t, err)
		assert.Equal(t, image.Rect(0, 0, 6, 4), img.Bounds())
		if lossless := i < 3; lossless {
			assert.Equal(t, color.NRGBA{5, 3, 0, 255}, color.NRGBAModel.Convert(img.At(5, 3)))
		}
	}
}

func TestHugeAndBrokenImagesAreRefused(t *testing.T) {
	sprite := maptest.Aseprite(6, 4)
	for want, data := range map[string]string{
		"65535 by 65535 pixels": "GIF89a\xff\xff\xff\xff\x00\x00\x00",
		"65535 by 4 pixels":     sprite[:8] + "\xff\xff" + sprite[10:],
		"cut short":             sprite[:len(sprite)-1],
		"not a PNG":             "<svg/>",
	} {
		_, err := decode(data)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, `"a.img"`)
	}
}

func FuzzImage(f *testing.F) {
	for _, data := range sampleImages(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if img, err := decode(data); err == nil {
			require.LessOrEqual(t, img.Bounds().Dx(), mapfile.MaxImageSide)
		}
	})
}

func TestAnExactNameWinsOverOneInAnotherCase(t *testing.T) {
	fsys := maptest.Files{"art/A.png": "", "art/a.png": "", "art/b.png": ""}.FS()
	for ref, want := range map[string]string{"../art/a.png": "art/a.png", `..\ART\A.png`: "art/A.png", "../art/B.PNG": "art/b.png"} {
		name, err := mapfile.Resolve(fsys, "maps", ref)
		require.NoError(t, err)
		assert.Equal(t, want, name)
	}
	for ref, want := range map[string]error{"../../a": mapfile.ErrOutside, "/art/a.png": mapfile.ErrAbsolute, `D:\a.png`: mapfile.ErrAbsolute} {
		_, err := mapfile.Resolve(fsys, "maps", ref)
		assert.ErrorIs(t, err, want)
	}
}

func TestTheCacheLoadsOnceForgetsTheOldestAndKeepsNoFailure(t *testing.T) {
	cache := mapfile.NewCache[string](2)
	var loads atomic.Int32
	get := func(key string) {
		_, _ = cache.Get(key, func() (string, int, error) {
			loads.Add(1)
			if key == "bad" {
				return "", 0, errors.New("half written")
			}
			return key, 1, nil
		})
	}
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { get("a") })
	}
	all.Wait()
	for _, step := range []struct {
		keys  string
		loads int32
	}{{"a", 1}, {"b a c", 3}, {"a c", 3}, {"b", 4}, {"bad bad", 6}} {
		for key := range strings.FieldsSeq(step.keys) {
			get(key)
		}
		require.Equal(t, step.loads, loads.Load(), step.keys)
	}
}

func TestWarningsCannotFloodALog(t *testing.T) {
	var w mapfile.Warnings
	for i := range 1000 {
		w.Addf("fault %d", i/2)
	}
	require.Len(t, w, mapfile.MaxWarnings+1)
	assert.Equal(t, "fault 1", w[1])
	assert.Contains(t, w[mapfile.MaxWarnings], "more warnings")
}
