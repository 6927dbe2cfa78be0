package merge

// StepEachPart makes every part a commit of its own, as a very large merge would.
func (m *Merge) StepEachPart() { m.maxEntries = 1 }

// ShrinkParts makes every key a part of its own.
func (c *Changes) ShrinkParts() {
	for i := range c.keys {
		c.keys[i].size = partSize
	}
}
