package worlditem

import (
	"strconv"
	"strings"
)

// MaxNameNumber is the largest number that a Name carries apart from its base.
const MaxNameNumber = 1<<24 - 2

// Name is what people call an item, such as "Saltmarsh" or "Bread-3". It is
// unique within a group and may change when the item moves to another, so
// nothing should be keyed by it.
type Name struct {
	Base string
	// Ordinal is 0 for the bare Base, and otherwise one more than the number shown.
	Ordinal uint32
}

// ParseName splits a trailing "-N" from s. Every string is a name, and comes
// back unchanged from Name.String.
func ParseName(s string) Name {
	if i := strings.LastIndexByte(s, '-'); i >= 0 {
		digits := s[i+1:]
		n, err := strconv.ParseUint(digits, 10, 32)
		if err == nil && n <= MaxNameNumber && (digits == "0" || digits[0] != '0') {
			return Name{s[:i], uint32(n) + 1}
		}
	}
	return Name{Base: s}
}

// String joins the base and the number.
func (n Name) String() string {
	if n.Ordinal == 0 {
		return n.Base
	}
	return n.Base + "-" + strconv.Itoa(int(n.Ordinal-1))
}
