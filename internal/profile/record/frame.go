// Package record is the profile format: the keys of a store, and the bytes
// under them. docs/format.md describes it for readers outside Go.
package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/klauspost/compress/zstd"

	"github.com/hinterland/hinterland/store"
)

// Version is the format that this build writes, and the newest that it reads.
const Version = 2

// MaxSize bounds a payload before compression.
const MaxSize = 256 << 20

// ErrNewer reports a value written in a later format.
var ErrNewer = errors.New("profile was saved by a newer version of Hinterland")

// Every value is a frame, whose first five bytes mean the same in all versions:
//
//	0..3  CRC-32C of the key and then of bytes 4.., big-endian
//	4     format version
//	5     compression: 0 for none, 1 for Zstandard
//	6..   MessagePack
const (
	versionAt  = 4
	frameHead  = 6
	plain      = 0
	compressed = 1

	// compressFrom is the size below which compression does not pay.
	compressFrom = 192
)

// Framer seals and opens frames. It is safe for concurrent use.
type Framer struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

// NewFramer returns a Framer. It starts no goroutines, and needs no closing.
func NewFramer() *Framer {
	// The default level takes 15% longer to save, for 7% fewer bytes.
	// What does not repeat in a record is mostly positions and IDs, which entropy coding cannot shrink.
	encoder, errEncoder := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(false), zstd.WithNoEntropyCompression(true), zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true))
	decoder, errDecoder := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxSize), zstd.WithDecodeAllCapLimit(true))
	if err := errors.Join(errEncoder, errDecoder); err != nil {
		panic(err) // the options are constants
	}
	return &Framer{encoder, decoder}
}

// Seal returns the value to store under key.
func (f *Framer) Seal(key string, payload []byte) []byte {
	var b []byte
	if len(payload) < compressFrom {
		b = append(make([]byte, frameHead, frameHead+len(payload)), payload...)
	} else {
		b = f.encoder.EncodeAll(payload, make([]byte, frameHead, frameHead+len(payload)/3))
		b[5] = compressed
	}
	b[versionAt] = Version
	binary.BigEndian.PutUint32(b, checksum(key, b[4:]))
	return b
}

// Open returns an entry's payload, or nil if the key has no value. Its errors
// wrap store.ErrDamaged or ErrNewer.
func (f *Framer) Open(e store.Entry) ([]byte, error) {
	b := e.Value
	switch {
	case e.Err != nil || b == nil:
		return nil, e.Err
	case len(b) <= frameHead || binary.BigEndian.Uint32(b) != checksum(e.Key, b[4:]):
		return nil, damaged(errors.New("its checksum is wrong"))
	case b[versionAt] > Version:
		return nil, fmt.Errorf("%w: its format is version %d, and this build reads up to version %d", ErrNewer, b[versionAt], Version)
	case b[5] == plain:
		return b[frameHead:], nil
	case b[5] != compressed:
		return nil, damaged(fmt.Errorf("compression %d is unknown", b[5]))
	}
	payload, err := f.decompress(b[frameHead:])
	if err == nil && len(payload) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return nil, damaged(fmt.Errorf("decompress: %w", err))
	}
	return payload, nil
}

// decompress allocates once, and only what the data says that it needs.
func (f *Framer) decompress(data []byte) ([]byte, error) {
	// Zstandard need not state a size below this, and copies faster with room to spare.
	const spare = 256
	var head zstd.Header
	if err := head.Decode(data); err != nil {
		return nil, err
	}
	if head.FrameContentSize > MaxSize {
		return nil, fmt.Errorf("it would take %d MiB, and the limit is %d", head.FrameContentSize>>20, MaxSize>>20)
	}
	return f.decoder.DecodeAll(data, make([]byte, 0, head.FrameContentSize+spare))
}

func checksum(key string, data []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // made once, by the library
	return crc32.Update(crc32.Checksum([]byte(key), table), table, data)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", store.ErrDamaged, err)
}
