package inspect

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxLine bounds a line of an import: enough for a container of a million items.
const maxLine = 128 << 20

// LineError is a mistake in an import.
type LineError struct {
	// Line counts from 1.
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

func lineErrorf(line int, format string, args ...any) error {
	return &LineError{line, fmt.Errorf(format, args...)}
}

// Import fills an empty store from an export, whose lines and keys may be in any order,
// and returns how many items it held. The result passes Check, but for groups whose owners
// were consumed. It holds one group in memory at a time, and the rest in a temporary file.
// It takes several commits, so after an error the store is to be thrown away.
func (p *Profile) Import(ctx context.Context, r io.Reader) (items int, err error) {
	im := importer{Profile: p, out: p.writer(ctx), ids: new(pagedList[idLine])}
	if im.spool, err = newSpool(); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, im.spool.close()) }()
	if err := im.readLines(ctx, r); err != nil || im.headerLine == 0 {
		return 0, err
	}
	if err := im.writeGroups(ctx); err != nil {
		return 0, err
	}
	if err := im.indexAndCheck(ctx); err != nil {
		return 0, err
	}
	return im.items, p.forkIfEdited(ctx, im.header, im.fingerprint)
}

// importer is one run of Import.
type importer struct {
	*Profile
	out   *writer
	spool *spool
	// ids has those of the items, actions and tombstones, until the groups are written.
	ids          *pagedList[idLine]
	doomedGroups []wigroup.Key

	line        int // the one being read
	items       int
	hasContent  bool
	ended       bool
	fingerprint string
	header      record.Header
	headerLine  int
}

type idLine struct {
	id   worlditem.ID
	line int
}

// readLines spools the lines of groups, and writes the others.
func (im *importer) readLines(ctx context.Context, r io.Reader) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop))) // PowerShell redirects as UTF-16
	lines.Buffer(nil, maxLine)
	lines.Split(splitLines())
	for lines.Scan() {
		im.line++
		im.advance(len(lines.Bytes()) + 1)
		if err := cmp.Or(ctx.Err(), im.out.err); err != nil {
			return err
		}
		if err := im.addLine(lines.Bytes()); err != nil {
			return &LineError{im.line, err}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return lineErrorf(im.line+1, "it is longer than %d MiB", maxLine>>20)
	case err != nil:
		return err
	case !im.ended:
		return errors.New(`the export is cut short: it lacks the line {"type":"end"}`)
	case im.headerLine == 0 && im.hasContent:
		return errors.New(`the export lacks its first line, of the type "header"`)
	}
	return nil
}

// writeGroups assembles and writes each group, once it is known that no ID is doubled.
func (im *importer) writeGroups(ctx context.Context) error {
	ids := im.ids
	im.ids = nil
	ids.sort(func(a, b *idLine) int { return cmp.Or(a.id.Compare(b.id), a.line-b.line) })
	for i := uint32(1); i < ids.count; i++ {
		if first, second := ids.at(i-1), ids.at(i); first.id == second.id {
			return lineErrorf(second.line, "the ID %v is on line %d too", first.id, first.line)
		}
	}
	lineOf := func(id worlditem.ID) int {
		if at := ids.find(func(x *idLine) int { return id.Compare(x.id) }); at != nil {
			return at.line
		}
		return 0
	}
	im.out.header(im.header)
	im.out.doomed(im.doomedGroups)
	for _, g := range im.spool.groups {
		d := draft{byID: make(map[worlditem.ID]*draftItem), lineOf: lineOf}
		if err := cmp.Or(ctx.Err(), im.out.err, im.spool.read(g, d.add)); err != nil {
			return err
		}
		if err := d.assemble(); err != nil {
			return err
		}
		im.out.group(g.key, &d.Page)
	}
	return im.out.flush()
}

// indexAndCheck derives the index, and names the line of the first problem that Check then finds.
func (im *importer) indexAndCheck(ctx context.Context) error {
	// An item whose line was deleted stays away from a group that lists it as gone.
	lost := func(worlditem.ID, record.Place) record.Fate { return record.Consumed }
	_, err := im.check(ctx, keepConsumed, func(c *idTable) error { return im.reindexFrom(ctx, c, lost) })
	if err != nil || im.Problems.Count() == 0 {
		return err
	}
	first, line := im.Problems.List[0], im.headerLine
	if g := im.spool.byKey[first.Group]; g != nil {
		line = g.line
		err := im.spool.read(g, func(e entry) {
			if e.typ == lineItem && codec.Row(e.value).ID() == first.Item {
				line = e.line
			}
		})
		if err != nil {
			return err
		}
	}
	return &LineError{line, errors.New(first.String())}
}

// splitLines splits at LF, CRLF or CR, looking at each byte only once or twice
// however small the pieces in which a long line arrives.
func splitLines() bufio.SplitFunc {
	seen := 0
	return func(data []byte, atEOF bool) (advance int, token []byte, err error) {
		i := bytes.IndexAny(data[seen:], "\r\n")
		if i < 0 {
			i = len(data) - seen
		}
		i, seen = seen+i, 0
		switch rest := data[i:]; {
		case bytes.HasPrefix(rest, []byte("\r\n")):
			return i + 2, data[:i], nil
		case len(rest) > 1 || string(rest) == "\n":
			return i + 1, data[:i], nil
		case atEOF && len(data) > 0:
			return len(data), data[:i], nil
		}
		seen = i
		return 0, nil, nil
	}
}
