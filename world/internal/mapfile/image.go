package mapfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif"  // for image.Decode
	_ "image/jpeg" // for image.Decode
	_ "image/png"  // for image.Decode
	"io/fs"
	"slices"

	_ "golang.org/x/image/bmp"  // for image.Decode
	_ "golang.org/x/image/webp" // for image.Decode
)

// The limits of one image, and of the pixels that Images keeps decoded.
const (
	MaxImageSide   = 16384
	MaxImagePixels = 64 << 20
	imageCacheSize = 128 << 20
)

// Images decodes a map's images when they are first asked for. It is safe for
// several goroutines.
type Images struct {
	fsys  fs.FS
	cache *Cache[decoded]
}

// decoded keeps a failure too: every tile of a missing sheet asks for it.
type decoded struct {
	image image.Image
	err   error
}

// NewImages returns a loader that has read nothing yet.
func NewImages(fsys fs.FS) *Images { return &Images{fsys, NewCache[decoded](imageCacheSize)} }

// Image says where an image is.
type Image struct {
	// Path is relative to the folder Dir. With Data, it is only a unique name.
	Dir, Path string
	// Data is the content of an image that a map holds in itself.
	Data []byte
	// Clear, unless zero, is an opaque colour to make transparent.
	Clear color.NRGBA
}

// Load returns an image: the same pointer each time, while it stays cached.
// The content decides the format.
func (m *Images) Load(ref Image) (image.Image, error) {
	key := ref.Dir + "\x00" + ref.Path + string([]byte{0, ref.Clear.R, ref.Clear.G, ref.Clear.B, ref.Clear.A})
	d, err := m.cache.Get(key, func() (decoded, int, error) {
		img, err := m.read(ref)
		if err != nil {
			return decoded{err: err}, 1, nil
		}
		return decoded{image: img}, img.Bounds().Dx() * img.Bounds().Dy(), nil
	})
	if err != nil {
		return nil, err
	}
	return d.image, d.err
}

func (m *Images) read(ref Image) (img image.Image, err error) {
	name, data := ref.Path, ref.Data
	if data == nil {
		if name, err = Resolve(m.fsys, ref.Dir, ref.Path); err != nil {
			return nil, err
		}
		if data, err = ReadFile(m.fsys, name); err != nil {
			return nil, err
		}
	}
	if img, err = decodeImage(data); err != nil {
		return nil, fileError(name, err)
	}
	if ref.Clear != (color.NRGBA{}) {
		img = clearColor(img, ref.Clear)
	}
	return img, nil
}

func clearColor(img image.Image, c color.NRGBA) image.Image {
	out := image.NewRGBA(img.Bounds())
	draw.Draw(out, out.Rect, img, out.Rect.Min, draw.Src)
	for pixel := range slices.Chunk(out.Pix, 4) {
		if [4]byte(pixel) == [4]byte{c.R, c.G, c.B, c.A} {
			clear(pixel)
		}
	}
	return out
}

func decodeImage(data []byte) (image.Image, error) {
	if isAseprite(data) {
		return decodeAseprite(data)
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("not a PNG, JPEG, GIF, BMP, WebP or Aseprite image")
	}
	if err := cmp.Or(err, checkImageSize(config.Width, config.Height)); err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	return img, err
}

func checkImageSize(w, h int) error {
	if w < 1 || h < 1 || w > MaxImageSide || h > MaxImageSide || w*h > MaxImagePixels {
		return fmt.Errorf("the image is %d by %d pixels; the limits are %d a side and %d in all", w, h, MaxImageSide, MaxImagePixels)
	}
	return nil
}
