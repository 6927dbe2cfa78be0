package mapfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/worlditem"
)

// PlainName ignores case and underscores, as the filling of script fields does.
func PlainName(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }

// IsRadius reports whether a property sets its item's active radius.
func IsRadius(property string) bool { return PlainName(property) == "activeradius" }

var nameSeparators = strings.NewReplacer(" ", "", "-", "")

// StartRank says how much a name sounds like a player's start: the higher the
// more, and 0 for not at all.
func StartRank(name string) int {
	return 1 + slices.Index([]string{
		"spawn", "spawnpoint", "start", "startpoint", "startposition", "hero", "player1", "player",
		"herostart", "playerspawner", "playerspawnpoint", "playerspawn", "playerstart",
	}, nameSeparators.Replace(PlainName(name)))
}

// CheckName returns an error unless s can name a kind, an item, a layer or a space.
func CheckName(what, s string) error {
	// The margin leaves room for what the names of floors and pictures add.
	if limit := worlditem.MaxNameSize - 128; len(s) > limit {
		return fmt.Errorf("%s is %d bytes long; the limit is %d", what, len(s), limit)
	}
	return nil
}
