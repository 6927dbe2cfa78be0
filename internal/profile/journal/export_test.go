package journal

// SetMaxItem lowers the size at which an item is not saved.
func (p *Profile) SetMaxItem(size int) { p.maxItem = size }
