package tiled_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

type files = maptest.Files

var xywh = worlditem.XYWH

func pos(x, y float64) world.Pos { return world.Pos{X: x, Y: y} }

const (
	plainMap = `orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16"`
	// ground is a tileset of four columns and two rows.
	ground = `<tileset firstgid="1" name="ground" tilewidth="16" tileheight="16" tilecount="8" columns="4"><image source="ground.png"/></tileset>`
)

var groundImage = maptest.PNG(64, 32)

func tmx(attrs, body string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>` + "\n<map " + attrs + ">\n" + body + "\n</map>\n"
}

func csv(name, cells string) string {
	return fmt.Sprintf(`<layer name=%q><data encoding="csv">%s</data></layer>`, name, cells)
}

func things(objects string) string { return `<objectgroup name="Things">` + objects + `</objectgroup>` }

// load reads a file among others, which ground.png is added to.
func load(t *testing.T, name string, all files) *maptest.Read {
	t.Helper()
	all["ground.png"] = groundImage
	return maptest.Load(t, tiled.Source(all.FS(), name))
}

func loadMap(t *testing.T, attrs, body string) *maptest.Read {
	t.Helper()
	return load(t, "m.tmx", files{"m.tmx": tmx(attrs, body)})
}

// packed returns GIDs in base64, after a compression.
func packed(compression string, gids ...uint32) string {
	var raw, out bytes.Buffer
	_ = binary.Write(&raw, binary.LittleEndian, gids)
	var w io.WriteCloser
	switch compression {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	default:
		return base64.StdEncoding.EncodeToString(raw.Bytes())
	}
	_, _ = raw.WriteTo(w)
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(out.Bytes())
}
