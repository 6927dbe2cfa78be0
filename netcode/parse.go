package netcode

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/motion"
	"github.com/hinterland/hinterland/netcode/internal/patch"
)

// parsed is a snapshot that has been read and checked, but not applied, so
// that a bad one changes nothing.
type parsed struct {
	seq           uint64
	tick          int64
	late, settled bool
	despawns      []parsedDespawn
	entries       []parsedEntry
	pieces        []piece
	tracks        []motion.Track
	edits         [][]byte // of the first patches
	blob          *blob    // the last that an entry has given
}

type parsedDespawn struct {
	slot      int
	tick      int64
	destroyed bool
}

type parsedEntry struct {
	slot     int
	ghost    *Ghost
	baseline int64
	keyframe
}

func (r *Receiver) parse(p *parsed, msg []byte) error {
	clear(p.entries)
	*p = parsed{despawns: p.despawns[:0], entries: p.entries[:0], pieces: p.pieces[:0], tracks: p.tracks[:0], edits: p.edits[:0]}
	if len(msg) > MaxSnapshot {
		return fmt.Errorf("it is %d bytes: the limit is %d", len(msg), MaxSnapshot)
	}
	in := bitio.NewReader(msg)
	if err := r.parseHeader(p, &in); err != nil {
		return err
	}
	for next := int64(0); in.Bool(); next++ {
		next += in.Int()
		if next < 0 || next >= MaxGhosts {
			return fmt.Errorf("it despawns slot %d: the limit is %d", next, MaxGhosts-1)
		}
		p.despawns = append(p.despawns, parsedDespawn{int(next), p.tick - in.UpTo(p.tick, "a despawn's age"), in.Bool()})
	}
	r.parseEntries(p, &in)
	p.settled = in.Bool()
	r.parsePieces(p, &in)
	return in.Finish()
}

func (r *Receiver) parseHeader(p *parsed, in *bitio.Reader) error {
	var seq int64
	if in.Bool() {
		seq, p.tick = widen(in.Bits(shortBits), shortBits, int64(r.seq)), widen(in.Bits(shortBits), shortBits, r.tick)
	} else {
		seq, p.tick = int64(in.Wide()), int64(in.Wide())
	}
	if in.Err() != nil {
		return in.Err()
	}
	if seq < 1 || seq > 1<<62 {
		return fmt.Errorf("its number is %d", seq)
	}
	p.seq = uint64(seq)
	p.late = p.seq <= r.seq
	switch {
	case p.late && (r.missing>>(r.seq-p.seq-1)&1 == 0 || p.tick > r.tick):
		return errors.New("it is a repeat, or too old")
	case p.tick < 0 || p.tick > MaxTick || !p.late && p.tick < r.tick:
		return fmt.Errorf("its tick is %d, after %d", p.tick, r.tick)
	}
	return nil
}

func (r *Receiver) parseEntries(p *parsed, in *bitio.Reader) {
	slot, age := 0, int64(0)
	var rested, jumped int64
	pace, withBlob := -1, false
	for in.Err() == nil {
		code := op(in.Unary(uint(opEnd) + 1))
		switch {
		case code == opEnd:
			return
		case code > opEnd:
			in.Fail(errors.New("it has an unknown operation"))
		case slot >= MaxGhosts:
			in.Fail(fmt.Errorf("it uses slot %d: the limit is %d", slot, MaxGhosts-1))
		case code == opSkip:
			slot += int(in.UpTo(MaxGhosts, "a gap between slots")) + 1
		case code == opAge:
			age = in.UpTo(p.tick, "a baseline's age") + 1
		case code == opMarks:
			rested, jumped = in.UpTo(p.tick+1, "a rest's age"), in.UpTo(p.tick+1, "a jump's age")
		case code == opBlob:
			withBlob = true
		case code == opPace:
			pace = int(in.Bits(paceBits))
		default:
			e := parsedEntry{slot: slot, baseline: beforeStart}
			e.keyframe = keyframe{tick: p.tick, blobTick: p.tick, rested: beforeStart, jumped: beforeStart}
			if code == opWhole {
				r.parseWhole(p, in, &e)
				withBlob = in.Bool()
			} else {
				e.baseline = p.tick - age
				r.parseDelta(p, in, &e, code, rested|jumped != 0)
			}
			if withBlob {
				r.parseBlob(p, in, &e)
			}
			if rested != 0 {
				e.rested = p.tick - rested + 1
			}
			if jumped != 0 {
				e.jumped = p.tick - jumped + 1
			}
			if pace >= 0 {
				e.pace = uint8(pace)
			}
			p.entries = append(p.entries, e)
			slot, rested, jumped, pace, withBlob = slot+1, 0, 0, -1, false
		}
	}
}

func (r *Receiver) slotAt(slot int) receiverSlot {
	if slot < len(r.slots) {
		return r.slots[slot]
	}
	return receiverSlot{}
}

func (r *Receiver) parseWhole(p *parsed, in *bitio.Reader, e *parsedEntry) {
	id := ID{Index: uint32(in.Wide()), Tick: uint32(p.tick) - uint32(in.Wide())}
	shown := p.tick - in.UpTo(p.tick+1, "a ghost's age")
	typ := int(in.UpTo(int64(len(r.schema.types)-1), "a type"))
	owned, tag := in.Bool(), in.Bytes(MaxTag, "a tag's length")
	if in.Err() != nil {
		return
	}
	switch g := r.slotAt(e.slot).ghost; {
	case g != nil && g.id == id && g.shown == shown && g.Type() == typ:
		e.ghost = g
	case g != nil || p.late || id.Index == 0:
		in.Fail(fmt.Errorf("ghost %v cannot be in slot %d", id, e.slot))
		return
	case len(r.pending) >= 2*MaxGhosts:
		in.Fail(fmt.Errorf("more than %d ghosts are waiting to be shown", 2*MaxGhosts))
		return
	default:
		l := &r.schema.types[typ]
		e.ghost = newGhost(id, State{layout: l, values: make([]int64, len(l.fields)), tag: tag}, shown)
		e.ghost.owned, e.ghost.slot = owned, e.slot
	}
	fields := e.ghost.layout.fields
	e.tracks = p.room(len(fields))
	for i := range fields {
		e.tracks[i] = fields[i].start(fields[i].wrap(bitio.Unfold(in.Wide())))
	}
}

func (r *Receiver) parseDelta(p *parsed, in *bitio.Reader, e *parsedEntry, code op, marked bool) {
	s := r.slotAt(e.slot)
	if s.ghost == nil || s.since >= p.seq {
		in.Fail(fmt.Errorf("it changes slot %d, which is empty", e.slot))
		return
	}
	at, found := s.ghost.find(e.baseline)
	if !found {
		in.Fail(fmt.Errorf("ghost %v has no baseline at tick %d", s.ghost.id, e.baseline))
		return
	}
	from := &s.ghost.frames[at]
	e.ghost, e.tracks = s.ghost, p.room(len(from.tracks))
	e.blob, e.blobTick, e.jumped, e.pace = from.blob, from.blobTick, from.jumped, from.pace
	var span motion.Span
	if !marked {
		span = motion.Over(p.tick - e.baseline)
	}
	first := code <= opNear
	trits := first || code == opDelta && in.Bool()
	for i := range from.tracks {
		base := &from.tracks[i]
		moved := base.Guess(span)
		switch {
		case base.Steady() && first:
			first = false
			if code == opNear {
				moved += 1 - 2*int64(in.Bits(1))
			}
		case base.Steady() && trits:
			moved += in.Trit()
		case base.Steady() && code == opDelta:
			moved += in.Leap(turnScale)
		case base.Steady():
			moved += in.Miss()
		case base.Moving():
			moved += in.Leap(freshScale)
		case code == opDelta:
			moved += in.Leap(stillScale)
		}
		f := &s.ghost.layout.fields[i]
		e.tracks[i] = f.follow(base, span, f.wrap(base.Value+moved), moved)
	}
}

func (r *Receiver) parseBlob(p *parsed, in *bitio.Reader, e *parsedEntry) {
	switch blobRepatched + blobOp(in.Unary(uint(blobTransferred))) {
	case blobPatched:
		edits := in.Bytes(maxPatch, "a patch's length")
		if len(p.edits) < maxEdits {
			p.edits = append(p.edits, edits)
		}
		e.blob = patched(in, e.blob, edits)
	case blobRepatched:
		if same := in.UpTo(int64(len(p.edits))-1, "an earlier patch"); in.Err() == nil {
			e.blob = patched(in, e.blob, p.edits[same])
		}
	case blobLike:
		e.blob = patched(in, p.blob, in.Bytes(maxPatch, "a patch's length"))
	case blobTransferred:
		number, a := in.Uint(), r.slotAt(e.slot).transfer
		if a == nil || a.number != number || a.whole == nil {
			in.Fail(fmt.Errorf("transfer %d has not arrived", number))
			return
		}
		e.blob = a.whole
	default:
		in.Fail(errors.New("it has an unknown blob operation"))
	}
	e.blobTick, p.blob = p.tick, e.blob
}

// patched reads a patch's inserted bytes, and applies it.
func patched(in *bitio.Reader, old *blob, edits []byte) *blob {
	data, err := patch.Apply(old.bytes(), edits, maxPatch, in.Raw)
	if len(data) > MaxBlob {
		err = fmt.Errorf("a patch makes %d bytes: the limit is %d", len(data), MaxBlob)
	}
	if err != nil {
		in.Fail(err)
	}
	return &blob{data}
}

// room returns space for n tracks, which lasts until the next snapshot.
func (p *parsed) room(n int) []motion.Track {
	at := len(p.tracks)
	p.tracks = slices.Grow(p.tracks, n)[:at+n]
	return p.tracks[at:]
}
