package ebitenview

// Written returns the lines of text that the last Draw wrote.
func (o *Overlay) Written() []string { return o.pen.Written() }
