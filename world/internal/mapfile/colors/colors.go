// Package colors reads colours as map editors write them.
package colors

import (
	"image/color"
	"strconv"
	"strings"
)

// Parse reads "#rgb", "#rrggbb" or "#aarrggbb", with or without the "#".
func Parse(s string) (c color.NRGBA, ok bool) {
	s = strings.TrimPrefix(s, "#")
	if len(s) == 3 {
		s = string([]byte{s[0], s[0], s[1], s[1], s[2], s[2]})
	}
	if len(s) == 6 {
		s = "ff" + s
	}
	n, err := strconv.ParseUint(s, 16, 32)
	if err != nil || len(s) != 8 {
		return c, false
	}
	return color.NRGBA{A: uint8(n >> 24), R: uint8(n >> 16), G: uint8(n >> 8), B: uint8(n)}, true
}
