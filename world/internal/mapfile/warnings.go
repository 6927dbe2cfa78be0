package mapfile

import (
	"fmt"
	"slices"
)

// MaxWarnings bounds a Warnings, so that a broken file cannot flood a log.
const MaxWarnings = 100

// Warnings lists each distinct message once, in order of arrival.
type Warnings []string

// Addf adds a message unless it is there already, or the list is full.
func (w *Warnings) Addf(format string, args ...any) {
	if len(*w) > MaxWarnings {
		return
	}
	message := fmt.Sprintf(format, args...)
	switch {
	case slices.Contains(*w, message):
	case len(*w) == MaxWarnings:
		*w = append(*w, fmt.Sprintf("there are more warnings than the first %d", MaxWarnings))
	default:
		*w = append(*w, message)
	}
}
