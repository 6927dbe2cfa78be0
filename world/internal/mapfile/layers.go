package mapfile

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/world"
)

// ContentLayer returns the condition of something that has some properties, and lies within
// what has another condition. The property is ContentLayer, followed by a suffix.
func ContentLayer(props world.Props, suffix, within string) (string, error) {
	wanted, found := PlainName(condition.Property+suffix), ""
	for name, value := range props {
		if len(name) >= len(wanted) && PlainName(name) == wanted && value != nil && (found == "" || name < found) {
			found = name
		}
	}
	if found == "" {
		return within, nil
	}
	all, err := conditionOf(props[found], within)
	if err != nil {
		return "", fmt.Errorf("property %.80q: %w", found, err)
	}
	return all, nil
}

// conditionOf takes text, or a list of it.
func conditionOf(value any, within string) (string, error) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	terms := []string{within}
	for _, v := range list {
		text, ok := v.(string)
		if !ok && v != nil {
			return "", fmt.Errorf("it is %.40v, and must be text that names content layers", v)
		}
		terms = append(terms, text)
	}
	return condition.All(terms...)
}
