package inspect

import (
	"bufio"
	"errors"
	"os"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// entry is a line of an import that belongs to a group.
type entry struct {
	typ  string
	line int
	// holder is set for a held item, and revision for an item, tile edit or action.
	holder   worlditem.ID
	revision record.Revision
	// value is encoded as a record has it, but with a stub for each item that it holds.
	value []byte
}

// spool sorts entries by group through a temporary file, since lines may come in any order.
type spool struct {
	file *os.File
	out  *bufio.Writer
	size int64
	// groups are in the order of their first lines.
	groups []*spooledGroup
	byKey  map[wigroup.Key]*spooledGroup
}

type spooledGroup struct {
	key  wigroup.Key
	line int
	// spans are where the file has its entries. An export in its own order needs only one.
	spans []span
}

type span struct{ start, end int64 }

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "hinterland-import-")
	if err != nil {
		return nil, err
	}
	return &spool{file: file, out: bufio.NewWriterSize(file, 256<<10), byKey: make(map[wigroup.Key]*spooledGroup)}, nil
}

func (s *spool) close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

// add leaves any error of the file for read to return.
func (s *spool) add(key wigroup.Key, e entry) {
	g := s.byKey[key]
	if g == nil {
		g = &spooledGroup{key: key, line: e.line}
		s.groups, s.byKey[key] = append(s.groups, g), g
	}
	b := codec.AppendID(pack.Int(pack.String(s.out.AvailableBuffer(), e.typ), int64(e.line)), e.holder)
	b = pack.Bytes(pack.Int(pack.String(b, e.revision.Branch), e.revision.Commit), e.value)
	_, _ = s.out.Write(b)
	if n := len(g.spans); n == 0 || g.spans[n-1].end != s.size {
		g.spans = append(g.spans, span{start: s.size})
	}
	s.size += int64(len(b))
	g.spans[len(g.spans)-1].end = s.size
}

// read visits a group's entries, in the order of their lines.
func (s *spool) read(g *spooledGroup, visit func(entry)) error {
	if err := s.out.Flush(); err != nil {
		return err
	}
	for _, at := range g.spans {
		data := make([]byte, at.end-at.start)
		if _, err := s.file.ReadAt(data, at.start); err != nil {
			return err
		}
		for r := pack.NewReader(data); len(r.Rest()) > 0; {
			e := entry{
				typ: string(r.Text()), line: int(r.Int(64)), holder: codec.ReadID(&r),
				revision: record.Revision{Branch: string(r.Text()), Commit: r.Int(64)}, value: r.Bytes(),
			}
			if err := r.Err(); err != nil {
				return err
			}
			visit(e)
		}
	}
	return nil
}
