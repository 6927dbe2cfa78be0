package ldtk

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// A record takes hundreds of bytes once decoded, even if the file spends two on
// it. The shortest that LDtk writes has 20.
const minRecordSize, spareRecords = 16, 4096

// recordLists names the arrays that are decoded into structs.
var recordLists = bytes.Fields([]byte(`worlds levels layerInstances entityInstances fieldInstances gridTiles autoLayerTiles intGrid
	toc instances instancesData layers entities tilesets levelFields fieldDefs intGridValues customData enumTags`))

// readJSON decodes a file into v, and returns its size. An error starts with its quoted name.
func readJSON(fsys fs.FS, name string, v any) (size int, err error) {
	text, err := mapfile.ReadText(fsys, name)
	if err != nil {
		return 0, err
	}
	if n := countRecords(text); n > spareRecords+len(text)/minRecordSize {
		return 0, fmt.Errorf("%q: it lists %d levels, tiles or the like in %d bytes, which is too few to describe them", name, n, len(text))
	}
	if err := mapfile.DecodeJSON(text, v); err != nil {
		return 0, fmt.Errorf("%q: %w", name, err)
	}
	return len(text), nil
}

// countRecords counts the commas in recordLists. The text need not be valid.
func countRecords(text []byte) (count int) {
	var key []byte
	var open []bool // whether each open array or object is such a list
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			start := i + 1
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			key = text[start:min(i, len(text))]
		case '[', '{':
			open = append(open, c == '[' && mayListRecords(key))
			key = nil
		case ']', '}':
			open = open[:max(len(open)-1, 0)]
		case ',':
			key = nil
			if len(open) > 0 && open[len(open)-1] {
				count++
			}
		}
	}
	return count
}

// mayListRecords matches as encoding/json does; a key with an escape could be any.
func mayListRecords(key []byte) bool {
	return bytes.IndexByte(key, '\\') >= 0 || slices.ContainsFunc(recordLists, func(name []byte) bool { return bytes.EqualFold(name, key) })
}
