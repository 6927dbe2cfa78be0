package tile

import "github.com/hinterland/hinterland/worlditem"

// Edit asks for a change to the cell of a layer that has Pos in it.
type Edit struct {
	Layer string
	Pos   worlditem.Pos
	// Fill replaces all that the cell holds. The zero Fill clears it.
	Fill Fill
	// Restore, in place of a Fill, gives the cell back what the Source has there, and takes it out of the save.
	Restore bool
	// If, unless it is nil, is what the cell must hold for the change to be made.
	If *Fill
}

// Change tells what one cell held before and after.
type Change struct {
	Layer string
	// Pos is the cell's centre.
	Pos      worlditem.Pos
	Was, Now Fill
}
