package maptest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
)

// Aseprite returns the picture of PNG as an Aseprite file, under a hidden layer of white.
func Aseprite(w, h int) string {
	words := func(values ...int) (b []byte) {
		for _, v := range values {
			b = binary.LittleEndian.AppendUint16(b, uint16(v))
		}
		return b
	}
	var chunks []byte
	add := func(typ int, body []byte) {
		chunks = binary.LittleEndian.AppendUint32(chunks, uint32(6+len(body)))
		chunks = append(append(chunks, words(typ)...), body...)
	}
	for layer, visible := range []int{1, 0} {
		add(0x2004, words(visible, 0, 0, 0, 0, 0, 255, 0, 0))
		cel := bytes.NewBuffer(bytes.Join([][]byte{words(layer, 0, 0), {255}, words(2, 0), make([]byte, 5), words(w, h)}, nil))
		pixels := bytes.Repeat([]byte{255}, 4*w*h)
		for i := range w * h * visible {
			copy(pixels[4*i:], []byte{uint8(i % w), uint8(i / w), 0})
		}
		z := zlib.NewWriter(cel)
		_, _ = z.Write(pixels) // a Buffer cannot fail
		_ = z.Close()
		add(0x2005, cel.Bytes())
	}
	file := make([]byte, 128+16)
	copy(file[4:], words(0xa5e0, 1, w, h, 32, 1))
	binary.LittleEndian.PutUint32(file[128:], uint32(16+len(chunks)))
	return string(append(file, chunks...))
}
