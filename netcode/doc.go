// Package netcode replicates a game's objects, its ghosts, over a network that
// loses, repeats and reorders.
//
// Its two halves know nothing of transports or of real time. A [Sender] holds
// the originals, and turns them into snapshots for each [Link]. A [Receiver]
// turns one link's snapshots into ghosts that move smoothly, and answers with
// acknowledgements. A peer may have both, and a [Clock] keeps peers in step.
//
// [Server] and [Client] join the halves to a transport for a game with one
// authoritative server, and add commands and prediction.
//
// Each of these belongs to one goroutine. docs/netcode.md explains the
// timelines, and docs/wire.md the bytes.
package netcode
