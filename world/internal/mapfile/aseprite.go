package mapfile

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"slices"
)

// An Aseprite file is a 128-byte header and then frames, each a 16-byte header
// and then chunks of {size uint32, type uint16, data}. All is little-endian.
const (
	aseHeaderSize = 128
	aseFrameSize  = 16

	aseOldPalette = 0x0004
	aseLayerChunk = 0x2004
	aseCelChunk   = 0x2005
	asePalette    = 0x2019

	// maxCelPixels bounds the work of one file, whose cels may each be a whole image.
	maxCelPixels = 4 * MaxImagePixels
)

var errAseShort = errors.New("the Aseprite file is cut short")

type aseFile struct {
	depth        int // bytes a pixel
	clearIndex   uint8
	layerOpacity bool
	palette      [256]color.NRGBA
	hasPalette   bool // of the newer kind, which overrides the older
	layers       []aseLayer
	groupShown   []bool // by nesting level, down to the last layer read
	cels         []aseCel
}

type aseLayer struct {
	shown, background bool
	opacity           uint8
}

type aseCel struct {
	layer, z int
	box      image.Rectangle
	opacity  uint8
	zipped   bool
	pixels   []byte
}

func isAseprite(data []byte) bool { return len(data) >= 6 && data[4] == 0xe0 && data[5] == 0xa5 }

func word(b []byte, at int) int  { return int(binary.LittleEndian.Uint16(b[at:])) }
func short(b []byte, at int) int { return int(int16(binary.LittleEndian.Uint16(b[at:]))) }

// dword saturates, so that a size stays positive where int has 32 bits.
func dword(b []byte, at int) int { return int(min(binary.LittleEndian.Uint32(b[at:]), 1<<30)) }

// decodeAseprite flattens the visible layers of the first frame, blending all normally.
func decodeAseprite(data []byte) (image.Image, error) {
	if len(data) < aseHeaderSize+aseFrameSize {
		return nil, errAseShort
	}
	w, h, bits := word(data, 8), word(data, 10), word(data, 12)
	if err := checkImageSize(w, h); err != nil {
		return nil, err
	}
	if bits != 8 && bits != 16 && bits != 32 {
		return nil, fmt.Errorf("the Aseprite file has %d bits a pixel, not 8, 16 or 32", bits)
	}
	s := aseFile{depth: bits / 8, layerOpacity: data[14]&1 != 0, clearIndex: data[28]}
	frame := data[aseHeaderSize:]
	size := dword(frame, 0)
	if size < aseFrameSize || size > len(frame) {
		return nil, errAseShort
	}
	if err := s.readChunks(frame[aseFrameSize:size]); err != nil {
		return nil, err
	}
	return s.flatten(w, h)
}

func (s *aseFile) readChunks(data []byte) error {
	for len(data) >= 6 {
		size := dword(data, 0)
		if size < 6 || size > len(data) {
			return errAseShort
		}
		var err error
		body := data[6:size]
		switch word(data, 4) {
		case aseLayerChunk:
			err = s.readLayer(body)
		case aseCelChunk:
			err = s.readCel(body)
		case asePalette:
			err = s.readPalette(body)
		case aseOldPalette:
			err = s.readOldPalette(body)
		}
		if err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}

func (s *aseFile) readLayer(b []byte) error {
	if len(b) < 16 {
		return errAseShort
	}
	const visible, background, reference = 1, 8, 64
	flags, level := word(b, 0), min(word(b, 4), len(s.groupShown))
	layer := aseLayer{
		shown:      flags&(visible|reference) == visible && (level == 0 || s.groupShown[level-1]),
		background: flags&background != 0,
		opacity:    255,
	}
	if s.layerOpacity {
		layer.opacity = b[12]
	}
	s.groupShown = append(s.groupShown[:level], layer.shown)
	s.layers = append(s.layers, layer)
	return nil
}

func (s *aseFile) readCel(b []byte) error {
	if len(b) < 20 {
		return errAseShort
	}
	const raw, zipped = 0, 2
	layer, form := word(b, 0), word(b, 7)
	switch {
	case layer >= len(s.layers):
		return fmt.Errorf("the Aseprite file has a cel on layer %d, which it lacks", layer)
	case !s.layers[layer].shown:
		return nil
	case form != raw && form != zipped:
		return errors.New("the Aseprite file has a tilemap layer, which is not supported; export it as PNG")
	}
	x, y := short(b, 2), short(b, 4)
	s.cels = append(s.cels, aseCel{
		layer: layer, z: short(b, 9), box: image.Rect(x, y, x+word(b, 16), y+word(b, 18)),
		opacity: b[6], zipped: form == zipped, pixels: b[20:],
	})
	return nil
}

func (s *aseFile) readPalette(b []byte) error {
	if len(b) < 20 {
		return errAseShort
	}
	s.hasPalette = true
	at := 20
	for i := dword(b, 4); i <= min(dword(b, 8), len(s.palette)-1); i++ {
		if len(b) < at+6 {
			return errAseShort
		}
		s.palette[i] = color.NRGBA{b[at+2], b[at+3], b[at+4], b[at+5]}
		named := b[at]&1 != 0
		at += 6
		if named && len(b) >= at+2 {
			at += 2 + word(b, at)
		}
	}
	return nil
}

func (s *aseFile) readOldPalette(b []byte) error {
	if s.hasPalette || len(b) < 2 {
		return nil
	}
	var index uint8
	for packets, b := word(b, 0), b[2:]; packets > 0; packets-- {
		if len(b) < 2 {
			return errAseShort
		}
		count := cmp.Or(int(b[1]), 256)
		if len(b) < 2+3*count {
			return errAseShort
		}
		index += b[0]
		for rgb := range slices.Chunk(b[2:2+3*count], 3) {
			s.palette[index] = color.NRGBA{rgb[0], rgb[1], rgb[2], 255}
			index++
		}
		b = b[2+3*count:]
	}
	return nil
}

func (s *aseFile) flatten(w, h int) (image.Image, error) {
	var work int64
	for _, cel := range s.cels {
		size := int64(cel.box.Dx()) * int64(cel.box.Dy())
		work += size
		if size > MaxImagePixels || work > maxCelPixels {
			return nil, fmt.Errorf("the Aseprite file's layers are larger than the limits of %d pixels each and %d in all", MaxImagePixels, maxCelPixels)
		}
	}
	slices.SortStableFunc(s.cels, func(a, b aseCel) int { return cmp.Or(a.layer+a.z-b.layer-b.z, a.z-b.z) })
	canvas := image.NewRGBA(image.Rect(0, 0, w, h))
	for _, cel := range s.cels {
		img, err := s.unpack(cel)
		if err != nil {
			return nil, fmt.Errorf("layer %d of the Aseprite file: %w", cel.layer, err)
		}
		draw.Draw(canvas, cel.box, img, cel.box.Min, draw.Over)
	}
	return canvas, nil
}

func (s *aseFile) unpack(cel aseCel) (*image.NRGBA, error) {
	var from io.Reader = bytes.NewReader(cel.pixels)
	if cel.zipped {
		var err error
		if from, err = zlib.NewReader(from); err != nil {
			return nil, err
		}
	}
	layer := s.layers[cel.layer]
	opacity := int(layer.opacity) * int(cel.opacity)
	img, row := image.NewNRGBA(cel.box), make([]byte, cel.box.Dx()*s.depth)
	for y := cel.box.Min.Y; y < cel.box.Max.Y; y++ {
		if _, err := io.ReadFull(from, row); err != nil {
			return nil, err
		}
		for x := range cel.box.Dx() {
			c := s.color(row[x*s.depth:], layer)
			c.A = uint8(int(c.A) * opacity / (255 * 255))
			img.SetNRGBA(cel.box.Min.X+x, y, c)
		}
	}
	return img, nil
}

func (s *aseFile) color(p []byte, layer aseLayer) color.NRGBA {
	switch {
	case s.depth == 4:
		return color.NRGBA{p[0], p[1], p[2], p[3]}
	case s.depth == 2:
		return color.NRGBA{p[0], p[0], p[0], p[1]}
	case p[0] == s.clearIndex && !layer.background:
		return color.NRGBA{}
	}
	return s.palette[p[0]]
}
