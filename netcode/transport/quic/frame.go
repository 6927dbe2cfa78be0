package quic

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/hinterland/hinterland/netcode/transport"
)

// Each end opens one stream, and writes frames on it:
//
//	kind    1 byte: 1 for a message, 2 for a goodbye, whose body is the reason
//	length  3 bytes, big-endian
//	body
//
// A datagram is a QUIC datagram with nothing added.
const (
	messageFrame = 1
	goodbyeFrame = 2
	headerSize   = 4
)

func appendFrame(b []byte, kind byte, body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(kind)<<24|uint32(len(body))), body...)
}

// readMessage returns the next message. A goodbye is a [transport.ClosedError].
func readMessage(r io.Reader) ([]byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	kind, size := header[0], int(binary.BigEndian.Uint32(header[:])&0xffffff)
	switch {
	case kind == messageFrame:
		if err := transport.Reliable.Check(size); err != nil {
			return nil, fmt.Errorf("%w: %w", transport.ErrMalformed, err)
		}
		return readBody(r, size)
	case kind == goodbyeFrame && size <= transport.MaxReason:
		reason, err := readBody(r, size)
		if err != nil {
			return nil, err
		}
		return nil, &transport.ClosedError{Reason: string(reason)}
	}
	return nil, fmt.Errorf("%w: a frame of kind %d and %d bytes", transport.ErrMalformed, kind, size)
}

// readBody allocates as the bytes arrive, so a length alone costs us little.
func readBody(r io.Reader, size int) ([]byte, error) {
	var body []byte
	for len(body) < size {
		have := len(body)
		more := min(size-have, max(3*have, 16<<10))
		body = slices.Grow(body, more)[:have+more]
		if _, err := io.ReadFull(r, body[have:]); err != nil {
			return nil, err
		}
	}
	return body, nil
}
