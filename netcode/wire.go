package netcode

import "github.com/hinterland/hinterland/netcode/transport"

// The constants of the wire format, which docs/wire.md describes.
const (
	wireVersion = 2

	// MaxSnapshot is the longest snapshot, in bytes. It leaves 32 bytes of a
	// transport.SafeDatagram for the caller's own header.
	MaxSnapshot = 992
	// MinBudget is the smallest budget that Link.Snapshot works to.
	MinBudget = 128

	// shortBits is how much of a sequence number or a tick a short header holds,
	// and shortReach how far past the acknowledged ones they may then be.
	shortBits  = 12
	shortReach = 1 << (shortBits - 2)
	// stampBits is how much of a client's frame count its datagrams hold.
	stampBits = 16

	// window is how many snapshots may be unacknowledged before a link pauses.
	window = 128
	// ackBits is how many snapshots before the newest an acknowledgement covers.
	ackBits = 64
	// baselineReach is how many later samples of a ghost may be sent before its
	// baseline is given up. A receiver keeps at least that many.
	baselineReach = 64

	// The bits that a miss usually has: as a field changes course, just after that, and if it was at rest.
	turnScale, freshScale, stillScale = 5, 3, 6

	// maxEdits is how many of a snapshot's patches later ones can repeat the edits of.
	maxEdits = 14

	paceBits  = 3
	maxPatch  = 200 // bytes
	pieceSize = 32  // bytes
)

// op starts each item in a snapshot's list of entries, as a unary number.
type op uint

const (
	// In the first two, steady fields are within one step of the guess, and those at rest still are.
	opHit    op = iota // the first steady field is just as guessed
	opNear             // it is not
	opMotion           // only moving fields changed
	opDelta            // any field may have changed
	opSkip             // pass over some slots
	opBlob             // the next entry ends with a change to its blob
	opAge              // set the age of the baselines that follow
	opWhole            // a ghost's identity and state, with no baseline
	opMarks            // the next entry's ghost rested or teleported
	opPace             // the next entry's ghost has another interval than in its baseline
	opEnd
)

// blobOp says how an entry gives its blob.
type blobOp uint

const (
	blobKept        blobOp = iota // the baseline's, or empty if there is none
	blobRepatched                 // a patch to that, in the same places as an earlier one in this snapshot
	blobPatched                   // any patch to that
	blobLike                      // a patch to the last blob in this snapshot, which may be of the same sort
	blobTransferred               // the slot's transfer
)

// ErrMalformed is wrapped by the error for a message that no correct peer would
// send. The message has had no effect. It is the transport's error, so that one
// test serves whichever layer noticed.
var ErrMalformed = transport.ErrMalformed

// widen returns the number nearest to near whose lowest n bits are those of short.
func widen(short uint64, n uint, near int64) int64 { return near + (int64(short)-near)<<(64-n)>>(64-n) }
