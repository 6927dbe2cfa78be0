package mapfile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"io/fs"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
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

// Load returns the image that ref names from the folder dir: the same pointer
// each time, while it stays cached. The content decides the format.
func (m *Images) Load(dir, ref string) (image.Image, error) {
	d, err := m.cache.Get(dir+"\x00"+ref, func() (decoded, int, error) {
		img, err := m.read(dir, ref)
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

func (m *Images) read(dir, ref string) (image.Image, error) {
	name, err := Resolve(m.fsys, dir, ref)
	if err != nil {
		return nil, err
	}
	data, err := ReadFile(m.fsys, name)
	if err != nil {
		return nil, err
	}
	img, err := decodeImage(data)
	if err != nil {
		return nil, fileError(name, err)
	}
	return img, nil
}

func decodeImage(data []byte) (image.Image, error) {
	starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	switch {
	case starts("\x89PNG"):
		return decodeChecked(data, png.DecodeConfig, png.Decode)
	case isAseprite(data):
		return decodeAseprite(data)
	case starts("\xff\xd8"):
		return decodeChecked(data, jpeg.DecodeConfig, jpeg.Decode)
	case starts("GIF8"):
		return decodeChecked(data, gif.DecodeConfig, gif.Decode)
	case starts("BM"):
		return decodeChecked(data, bmp.DecodeConfig, bmp.Decode)
	case starts("RIFF"):
		return decodeChecked(data, webp.DecodeConfig, webp.Decode)
	}
	return nil, errors.New("not a PNG, JPEG, GIF, BMP, WebP or Aseprite image")
}

func decodeChecked(data []byte, header func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error)) (image.Image, error) {
	config, err := header(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if err := checkImageSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	return decode(bytes.NewReader(data))
}

func checkImageSize(w, h int) error {
	if w < 1 || h < 1 || w > MaxImageSide || h > MaxImageSide || w*h > MaxImagePixels {
		return fmt.Errorf("the image is %d by %d pixels; the limits are %d a side and %d in all", w, h, MaxImageSide, MaxImagePixels)
	}
	return nil
}
