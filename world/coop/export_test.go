package coop

// Ghosts returns how many items the peer is sending to visitors now.
func (p *Peer) Ghosts() int { return p.link.owner.Ghosts() }

// DelayDisk has each stage of a host's grants and commits take as many frames as delay says.
func DelayDisk(o *Options, delay func() int64) { o.diskDelay = delay }
