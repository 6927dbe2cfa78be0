package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/klauspost/compress/zstd"

	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// maxWindow bounds the memory that a Zstandard stream may ask for.
const maxWindow = 128 << 20

// cellDecoder unpacks the GIDs of a map's layers, a row at a time, so that no
// more is ever decompressed than a layer's size calls for.
type cellDecoder struct {
	zstd *zstd.Decoder // kept because an infinite map has a stream for each chunk
}

// cellStream fills row with the next GIDs. At the end it returns io.EOF, or
// io.ErrUnexpectedEOF if there were some but too few.
type cellStream func(row []uint32) error

// open reads text in the encoding and compression that data names.
func (d *cellDecoder) open(data *node, text []byte) (cellStream, error) {
	switch encoding := data.get("encoding"); encoding {
	case "", "csv":
		return csvStream(text), nil
	case "base64":
		packed, err := decodeBase64(text)
		if err != nil {
			return nil, err
		}
		r, err := d.decompress(data.get("compression"), packed)
		return binaryStream(r), err
	default:
		return nil, fmt.Errorf("the encoding %.40q is not csv or base64", encoding)
	}
}

func (d *cellDecoder) decompress(method string, packed []byte) (r io.Reader, err error) {
	r = bytes.NewReader(packed)
	switch {
	case method == "":
	case method == "zstd":
		if d.zstd == nil {
			// With no concurrency it starts no goroutine, and need not be closed.
			if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err != nil {
				return nil, err
			}
		}
		r, err = d.zstd, d.zstd.Reset(r)
	case method != "gzip" && method != "zlib":
		return nil, fmt.Errorf("the compression %.40q is not gzip, zlib or zstd", method)
	case bytes.HasPrefix(packed, []byte{0x1f, 0x8b}): // Tiled takes either under either name
		r, err = gzip.NewReader(r)
	default:
		r, err = zlib.NewReader(r)
	}
	if err != nil {
		return nil, fmt.Errorf("its %s data is damaged: %w", method, err)
	}
	return r, nil
}

func decodeBase64(text []byte) ([]byte, error) {
	bare := bytes.TrimRight(bytes.Join(bytes.Fields(text), nil), "=")
	data, err := base64.RawStdEncoding.AppendDecode([]byte{}, bare)
	if err != nil {
		return nil, fmt.Errorf("its data is damaged: %w", err)
	}
	return data, nil
}

func binaryStream(r io.Reader) cellStream {
	var buf []byte
	return func(row []uint32) error {
		if len(buf) < 4*len(row) {
			buf = make([]byte, 4*len(row))
		}
		if _, err := io.ReadFull(r, buf[:4*len(row)]); err != nil {
			return err
		}
		for i := range row {
			row[i] = binary.LittleEndian.Uint32(buf[4*i:])
		}
		return nil
	}
}

func csvStream(text []byte) cellStream {
	separates := func(c byte) bool { return c == ',' || c <= ' ' }
	return func(row []uint32) error {
		for i := range row {
			start := 0
			for start < len(text) && separates(text[start]) {
				start++
			}
			end := start
			for end < len(text) && !separates(text[end]) {
				end++
			}
			if start == end {
				return io.EOF
			}
			gid, err := parseGID(string(text[start:end]))
			if err != nil {
				return err
			}
			row[i], text = gid, text[end:]
		}
		return nil
	}
}

// parseGID takes negative numbers too: exporters that use signed integers write
// them for mirrored tiles.
func parseGID(text string) (uint32, error) {
	n, ok := mapfile.ParseWhole(text)
	if !ok || n < -(1<<31) || n > math.MaxUint32 {
		return 0, fmt.Errorf("%s is not a tile ID", strconv.Quote(text[:min(len(text), 40)]))
	}
	return uint32(n), nil
}

// rows calls each with every row of a block of cells, and checks that no more follow.
func (next cellStream) rows(width, height int, each func(y int, row []uint32) error) error {
	row := make([]uint32, width, max(width, 1))
	for y := range height {
		err := next(row)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("its data ends in row %d of %d by %d cells", y+1, width, height)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", y+1, err)
		}
		if err := each(y, row); err != nil {
			return err
		}
	}
	switch err := next(row[:1]); {
	case err == nil:
		return fmt.Errorf("its data holds more than its %d by %d cells", width, height)
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("the end of its data is damaged: %w", err)
	}
	return nil
}
