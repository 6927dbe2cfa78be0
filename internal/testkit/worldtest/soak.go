package worldtest

import "os"

// Runs returns how often to repeat a seeded test: usual, or soak if HINTERLAND_SOAK is set.
func Runs(usual, soak int) int {
	if os.Getenv("HINTERLAND_SOAK") != "" {
		return soak
	}
	return usual
}
