package mapfile

import (
	"bufio"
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
	"io"
	"io/fs"
	"math"
	"slices"

	"golang.org/x/image/bmp"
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
	sizes *Cache[decoded]
}

// decoded keeps a failure too: every tile of a missing sheet asks for it.
type decoded struct {
	image image.Image
	size  image.Point
	err   error
}

// NewImages returns a loader that has read nothing yet.
func NewImages(fsys fs.FS) *Images {
	return &Images{fsys, NewCache[decoded](imageCacheSize), NewCache[decoded](math.MaxInt)}
}

// Image says where an image is.
type Image struct {
	// Path is relative to the folder Dir. With Data, it is only a unique name.
	Dir, Path string
	// Data is the content of an image that a map holds in itself.
	Data []byte
	// Clear, unless zero, is an opaque colour to make transparent.
	Clear color.NRGBA
}

func (ref Image) key() string {
	return ref.Dir + "\x00" + ref.Path + string([]byte{0, ref.Clear.R, ref.Clear.G, ref.Clear.B, ref.Clear.A})
}

// Size reads only an image's header. It fails if the image is missing, too
// large, or in a format that Load cannot decode.
func (m *Images) Size(ref Image) (image.Point, error) {
	d, _ := m.sizes.Get(ref.key(), func() (d decoded, _ int, _ error) {
		d.err = m.read(ref, func(r *bufio.Reader) (err error) {
			d.size, err = decodeSize(r)
			return err
		})
		return d, 0, nil
	})
	return d.size, d.err
}

// Load returns an image: the same pointer each time, while it stays cached.
// The content decides the format.
func (m *Images) Load(ref Image) (image.Image, error) {
	d, _ := m.cache.Get(ref.key(), func() (d decoded, pixels int, _ error) {
		d.err = m.read(ref, func(r *bufio.Reader) (err error) {
			d.image, err = decodeImage(r)
			return err
		})
		if d.err != nil {
			return decoded{err: d.err}, 1, nil
		}
		if ref.Clear != (color.NRGBA{}) {
			d.image = clearColor(d.image, ref.Clear)
		}
		return d, d.image.Bounds().Dx() * d.image.Bounds().Dy(), nil
	})
	return d.image, d.err
}

// read calls decode with an image's bytes, and names the file in its error.
func (m *Images) read(ref Image, decode func(*bufio.Reader) error) error {
	if ref.Data != nil {
		return fileError(ref.Path, decode(bufio.NewReader(bytes.NewReader(ref.Data))))
	}
	name, err := m.find(ref)
	if err != nil {
		return err
	}
	if err := checkFile(m.fsys, name); err != nil {
		return fileError(name, err)
	}
	file, err := m.fsys.Open(name)
	if err != nil {
		return fileError(name, err)
	}
	defer file.Close()
	return fileError(name, decode(bufio.NewReader(file)))
}

// find tries the usual extensions on a name that no file has, as Tiled does.
func (m *Images) find(ref Image) (string, error) {
	name, err := Resolve(m.fsys, ref.Dir, ref.Path)
	if errors.Is(err, fs.ErrNotExist) {
		for _, extension := range []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp"} {
			if name, err := Resolve(m.fsys, ref.Dir, ref.Path+extension); err == nil {
				return name, nil
			}
		}
	}
	return name, err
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

func decodeSize(r *bufio.Reader) (image.Point, error) {
	start, _ := r.Peek(aseHeaderSize) // a shorter file gives what it has
	if isLFS(start) {
		return image.Point{}, errLFS
	}
	if isAseprite(start) && len(start) == aseHeaderSize {
		return image.Pt(word(start, 8), word(start, 10)), checkImageSize(word(start, 8), word(start, 10))
	}
	config, _, err := image.DecodeConfig(r)
	switch {
	case errors.Is(err, image.ErrFormat):
		err = errors.New("not a PNG, JPEG, GIF, BMP, WebP or Aseprite image; export it as PNG")
	case errors.Is(err, bmp.ErrUnsupported):
		err = errors.New("this kind of BMP is not supported; export it as PNG")
	}
	return image.Pt(config.Width, config.Height), cmp.Or(err, checkImageSize(config.Width, config.Height))
}

func decodeImage(r io.Reader) (image.Image, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize))
	if err != nil {
		return nil, err
	}
	if isAseprite(data) {
		return decodeAseprite(data)
	}
	if _, err := decodeSize(bufio.NewReader(bytes.NewReader(data))); err != nil {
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
