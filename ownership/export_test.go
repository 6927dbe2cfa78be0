package ownership

// Remembered returns the number of groups that someone owns or visits.
func (t *Table) Remembered() int { return len(t.groups) }
