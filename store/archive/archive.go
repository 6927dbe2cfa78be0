// Package archive turns any store into one stream of bytes, and back. It is how a
// save leaves a browser as a file, and `explorer inspect` reads such files.
package archive

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"github.com/hinterland/hinterland/store"
)

// An archive is:
//
//	magic, then the version in one byte
//	for each entry, in the order of the keys:
//		length of the key, length of the value    4 bytes each, big-endian
//		key, value
//	8 zero bytes
//	CRC-32C of all that came before               4 bytes, big-endian
const (
	magic   = "Hinterland archive\r\n\x1a"
	version = 1

	batchSize = 4 << 20
)

// ErrNotArchive is a file of another sort.
var ErrNotArchive = errors.New("not a save archive")

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

// Write writes one commit of a store. It fails if any of that is damaged.
func Write(ctx context.Context, w io.Writer, from store.Store) error {
	sum := newChecksum()
	out := bufio.NewWriter(io.MultiWriter(w, sum)) // it keeps its first error for Flush
	_, _ = out.Write(append([]byte(magic), version))
	put := func(e store.Entry) error {
		lengths := binary.BigEndian.AppendUint64(nil, uint64(len(e.Key))<<32|uint64(len(e.Value)))
		_, _ = out.Write(append(lengths, e.Key...))
		_, err := out.Write(e.Value)
		return errors.Join(e.Err, err)
	}
	if err := from.Scan(ctx, "", put); err != nil {
		return fmt.Errorf("write an archive: %w", err)
	}
	if err := errors.Join(put(store.Entry{}), out.Flush()); err != nil {
		return fmt.Errorf("write an archive: %w", err)
	}
	_, err := w.Write(sum.Sum(nil))
	return err
}

// Read commits an archive's entries to an empty store, a few megabytes at a time. Only
// its end shows that an archive is sound, so after an error discard the store.
// One that is cut short or altered gives store.ErrDamaged.
func Read(ctx context.Context, r io.Reader, into store.Store) error {
	sum, buffered := newChecksum(), bufio.NewReader(r)
	in := io.TeeReader(buffered, sum)
	if err := readHeader(in); err != nil {
		return err
	}
	var batch []store.Write
	for size := 0; ; {
		w, err := readEntry(in)
		if err != nil {
			return err
		}
		if w.Key == "" {
			break
		}
		batch = append(batch, w)
		size += len(w.Key) + len(w.Value)
		if size < batchSize {
			continue
		}
		if err := into.Commit(ctx, batch); err != nil {
			return err
		}
		batch, size = nil, 0
	}
	trailer, err := io.ReadAll(io.LimitReader(buffered, crc32.Size+1))
	if err != nil {
		return err
	}
	if !bytes.Equal(trailer, sum.Sum(nil)) {
		return fmt.Errorf("%w: the archive's checksum is wrong", store.ErrDamaged)
	}
	return into.Commit(ctx, batch)
}

// Is reports whether a file begins as an archive does.
func Is(file io.ReaderAt) bool {
	start := make([]byte, len(magic))
	n, _ := file.ReadAt(start, 0) // what cannot be read is not one
	return string(start[:n]) == magic
}

func readHeader(in io.Reader) error {
	header, err := io.ReadAll(io.LimitReader(in, int64(len(magic))+1))
	switch {
	case err != nil:
		return err
	case len(header) <= len(magic) || string(header[:len(magic)]) != magic:
		return ErrNotArchive
	case header[len(magic)] != version:
		return fmt.Errorf("the archive has version %d, and this build reads version %d", header[len(magic)], version)
	}
	return nil
}

// readEntry returns the zero Write after the last one.
func readEntry(in io.Reader) (store.Write, error) {
	lengths, err := readBytes(in, 8)
	if err != nil {
		return store.Write{}, err
	}
	keySize, valueSize := binary.BigEndian.Uint32(lengths), binary.BigEndian.Uint32(lengths[4:])
	if keySize > store.MaxKeySize || valueSize > store.MaxValueSize || keySize == 0 && valueSize > 0 {
		return store.Write{}, fmt.Errorf("%w: the archive has a key of %d bytes with a value of %d", store.ErrDamaged, keySize, valueSize)
	}
	b, err := readBytes(in, int64(keySize+valueSize))
	if err != nil {
		return store.Write{}, err
	}
	return store.Write{Key: string(b[:keySize]), Value: b[keySize:]}, nil
}

// readBytes allocates as the bytes arrive, so a length alone costs little.
func readBytes(in io.Reader, n int64) ([]byte, error) {
	b, err := io.ReadAll(io.LimitReader(in, n))
	if err == nil && int64(len(b)) < n {
		err = fmt.Errorf("%w: the archive is cut short", store.ErrDamaged)
	}
	return b, err
}
