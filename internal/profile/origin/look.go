package origin

import (
	"strconv"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/worlditem"
)

// A look has parts that play changes one at a time: turning a sprite to face left must
// not keep a patch from giving it a new picture. Each function copies one part.
var lookParts = [...]func(to, from *worlditem.Look){
	func(to, from *worlditem.Look) { to.Bounds = from.Bounds },
	func(to, from *worlditem.Look) { to.Rotation = from.Rotation },
	func(to, from *worlditem.Look) { to.Layer = from.Layer },
	func(to, from *worlditem.Look) { to.Tile.Set, to.Tile.Index = from.Tile.Set, from.Tile.Index },
	func(to, from *worlditem.Look) { to.Tile.Flip = from.Tile.Flip },
	func(to, from *worlditem.Look) { to.Fade = from.Fade },
}

func lookDigest(look *worlditem.Look, part int) uint32 {
	var alone worlditem.Look
	lookParts[part](&alone, look)
	return Digest("look", strconv.Itoa(part), codec.AppendLook(nil, &alone))
}

// LookDigests returns those of each part of a look.
func LookDigests(look *worlditem.Look, fromContent bool) (d Digests) {
	for part := range lookParts {
		d = d.Add(lookDigest(look, part), fromContent)
	}
	return d
}

// HasGivenPicture reports whether a look's picture still matches its digest.
func HasGivenPicture(look *worlditem.Look, digests Digests) bool {
	const picture = 3 // in lookParts
	if len(digests) == 0 {
		return false
	}
	found, _ := digests.Find(lookDigest(look, picture))
	return found
}

// MergeLook replaces the parts of a look that still match their digests with those of
// given, and returns the new digests. Unless the content is known, the parts that it gave stay.
func MergeLook(look *worlditem.Look, digests Digests, given *worlditem.Look, contentKnown, fromContent bool) (d Digests) {
	for part, replace := range lookParts {
		switch found, wasContent := digests.Find(lookDigest(look, part)); {
		case !found:
		case wasContent && !contentKnown:
			d = d.Add(lookDigest(look, part), true)
		default:
			replace(look, given)
			d = d.Add(lookDigest(look, part), fromContent)
		}
	}
	return d
}
