package mapfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// DecodeJSON is json.Unmarshal with errors that name the line and the key. A
// whole number may be written as 1.0 or 1e3.
func DecodeJSON(text []byte, v any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return Malformed(errors.New("the file is empty"))
	}
	if !utf8.Valid(text) {
		return Malformed(fmt.Errorf("%s: the text is not UTF-8", position(text, firstInvalid(text)+1)))
	}
	err := json.Unmarshal(text, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Malformed(fmt.Errorf("%s: not valid JSON: %w", position(text, int(syntax.Offset)), err))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && strings.HasPrefix(wrong.Value, "number ") {
		text = dropZeroFractions(text)
		err = json.Unmarshal(text, v)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %s cannot be a JSON %.40s", position(text, int(wrong.Offset)), describeKey(text, wrong.Field), wrong.Value)
	}
	return err
}

var stringOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?[0-9][-+.0-9eE]*`)

// dropZeroFractions rewrites the whole numbers of valid JSON as integers. It pads
// them with spaces, so that errors still name the right column.
func dropZeroFractions(text []byte) []byte {
	return stringOrNumber.ReplaceAllFunc(text, func(token []byte) []byte {
		if n, ok := ParseWhole(string(token)); ok {
			return fmt.Appendf(nil, "%*d", len(token), n)
		}
		return token
	})
}

// describeKey quotes a path of struct fields as the file spells its keys.
func describeKey(text []byte, fields string) string {
	if fields == "" {
		return "the file"
	}
	keys := strings.Split(fields, ".")
	for i, key := range keys {
		if found := regexp.MustCompile(`(?i)"(` + regexp.QuoteMeta(key) + `)"\s*:`).FindSubmatch(text); found != nil {
			keys[i] = string(found[1])
		}
	}
	return strconv.Quote(strings.Join(keys, "."))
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
