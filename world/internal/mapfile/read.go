package mapfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image/color"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize bounds, in bytes, any one file of a map.
const MaxFileSize = 256 << 20

// ReadFile returns the bytes of a file of at most MaxFileSize.
func ReadFile(fsys fs.FS, name string) (data []byte, err error) {
	// Stat comes first because opening a named pipe would wait for ever.
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
	case info.IsDir():
		err = errors.New("this is a folder, not a file")
	case !info.Mode().IsRegular():
		err = errors.New("this is not a regular file")
	case info.Size() > MaxFileSize:
		err = fmt.Errorf("the file is %d bytes long; the limit is %d", info.Size(), MaxFileSize)
	default:
		data, err = fs.ReadFile(fsys, name)
	}
	if err != nil {
		return nil, fileError(name, err)
	}
	return data, nil
}

// ReadText is ReadFile for text: it drops a byte-order mark, and turns UTF-16
// that has one into UTF-8.
func ReadText(fsys fs.FS, name string) ([]byte, error) {
	data, err := ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// DecodeJSON is json.Unmarshal with errors that name the line.
func DecodeJSON(text []byte, v any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("the file is empty")
	}
	if !utf8.Valid(text) {
		return fmt.Errorf("%s: the text is not UTF-8", position(text, firstInvalid(text)+1))
	}
	err := json.Unmarshal(text, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: not valid JSON: %w", position(text, int(syntax.Offset)), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the file"
		if wrong.Field != "" {
			what = strconv.Quote(wrong.Field)
		}
		return fmt.Errorf("%s: %s cannot be a JSON %.40s", position(text, int(wrong.Offset)), what, wrong.Value)
	}
	return err
}

func firstInvalid(text []byte) (offset int) {
	for {
		r, n := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && n <= 1 {
			return offset
		}
		offset += n
	}
}

// position says where the last of the first n bytes is.
func position(text []byte, n int) string {
	before := text[:max(min(n, len(text))-1, 0)]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'))
}

// ParseColor reads "#rgb", "#rrggbb" or "#aarrggbb", with or without the "#".
func ParseColor(s string) (c color.NRGBA, ok bool) {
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

// ParseWhole reads a whole number. It takes 3.0 and 1e3 too, which tools that rewrite JSON write.
func ParseWhole(text string) (n int64, ok bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) <= 1<<53
}
