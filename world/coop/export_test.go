package coop

// Ghosts returns how many items the peer is sending to visitors now.
func (p *Peer) Ghosts() int { return p.link.owner.Ghosts() }
