package codec

import (
	"bytes"

	"github.com/hinterland/hinterland/internal/profile/pack"
)

// NextLongRow searches any bytes for the first sound item of at least a length, which
// must be over 258, and returns it with its place. It returns nil if there is none.
func NextLongRow(data []byte, length int) (start int, row Row) {
	for tag := 0; ; tag++ {
		n := bytes.IndexByte(data[tag:], TagItem)
		if n < 0 {
			return 0, nil
		}
		tag += n
		switch {
		case tag >= 3 && data[tag-3] == shortExt+1:
			start = tag - 3
		case tag >= 5 && data[tag-5] == shortExt+2:
			start = tag - 5
		default:
			continue
		}
		r := pack.NewReader(data[start:])
		if row := ReadSoundRow(&r); len(row) >= length {
			return start, row
		}
	}
}
