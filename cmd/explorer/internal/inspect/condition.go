package inspect

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Condition tests a field of an item's scripts or properties.
type Condition struct {
	path      []string
	op, value string
	number    *big.Float // nil unless value is one
}

// ParseCondition reads PATH, which the item must have, or PATH OP VALUE.
//
// A path is names joined by dots, and starts at a script's name, at a field of
// any script, or at a property. It leads through a list to every element, unless
// the next name is an index. OP is one of = != < <= > >=, or ~ for "contains".
func ParseCondition(s string) (Condition, error) {
	at := strings.IndexAny(s, "=!<>~")
	if at < 0 {
		at = len(s)
	}
	field, rest := strings.TrimSpace(s[:at]), s[at:]
	c := Condition{path: strings.Split(field, ".")}
	for _, op := range [...]string{"==", "!=", "<=", ">=", "=", "<", ">", "~"} {
		if value, ok := strings.CutPrefix(rest, op); ok {
			c.op, c.value = op, strings.TrimSpace(value)
			break
		}
	}
	if field == "" || c.op == "" && rest != "" {
		return c, fmt.Errorf("condition %.80q is not like Gold>10, chest.Open=true or Text~dragon", s)
	}
	if unquoted, err := strconv.Unquote(c.value); err == nil {
		c.value = unquoted
	} else if whole, ok := new(big.Int).SetString(c.value, 10); ok {
		c.number = new(big.Float).SetInt(whole)
	} else if v, err := strconv.ParseFloat(c.value, 64); err == nil && !math.IsNaN(v) {
		c.number = big.NewFloat(v)
	}
	return c, nil
}

func (c *Condition) holds(it *Item) bool {
	if c.follow(it.State, c.path) || c.follow(it.Props, c.path) {
		return true
	}
	r := pack.NewReader(it.State)
	for range r.Map() {
		r.Raw()
		if c.follow(r.Raw(), c.path) {
			return true
		}
	}
	return false
}

// follow reports whether a path leads from value to something that passes the test.
func (c *Condition) follow(value []byte, path []string) bool {
	r := pack.NewReader(value)
	switch t := r.Next(); {
	case t.Kind == pack.KindInvalid:
	case len(path) == 0 && c.op == "":
		return true
	case t.Kind == pack.KindArray:
		for i := range t.N {
			elem := r.Raw()
			if len(path) > 0 && path[0] == strconv.FormatUint(i, 10) {
				return c.follow(elem, path[1:])
			}
			if (len(path) == 0 || strings.Trim(path[0], "0123456789") != "") && c.follow(elem, path) {
				return true
			}
		}
	case t.Kind == pack.KindMap && len(path) > 0:
		for range t.N {
			if key, elem := r.Raw(), r.Raw(); displayText(key) == path[0] {
				return c.follow(elem, path[1:])
			}
		}
	case len(path) == 0:
		return c.test(t, value)
	}
	return false
}

func (c *Condition) test(t pack.Token, value []byte) bool {
	if c.op == "~" {
		return strings.Contains(displayText(value), c.value)
	}
	order, ordered := 0, true
	if number := numberOf(t); number != nil && c.number != nil {
		order = number.Cmp(c.number)
		// A float32 field holds 0.1 as 0.10000000149, which nobody would type.
		if short, _ := c.number.Float32(); t.Kind == pack.KindFloat && math.Float64frombits(t.N) == float64(short) {
			order = 0
		}
	} else {
		order, ordered = cmp.Compare(displayText(value), c.value), t.Kind == pack.KindString && c.number == nil
	}
	switch c.op {
	case "=", "==":
		return order == 0
	case "!=":
		return order != 0
	case "<", "<=":
		return ordered && (order < 0 || order == 0 && c.op == "<=")
	}
	return ordered && (order > 0 || order == 0 && c.op == ">=")
}

func numberOf(t pack.Token) *big.Float {
	switch v := math.Float64frombits(t.N); {
	case t.Kind == pack.KindUint:
		return new(big.Float).SetUint64(t.N)
	case t.Kind == pack.KindInt:
		return new(big.Float).SetInt64(int64(t.N))
	case t.Kind == pack.KindFloat && !math.IsNaN(v):
		return big.NewFloat(v)
	}
	return nil
}

// displayText returns a value as a person would type it: text bare, and an ID or item as its digits.
func displayText(value []byte) string {
	switch t := pack.Peek(value); {
	case t.Kind == pack.KindString:
		return string(t.Data)
	case t.Kind == pack.KindExt && len(t.Data) >= worlditem.IDSize:
		return worlditem.IDFromBytes([worlditem.IDSize]byte(t.Data)).String()
	}
	return string(jsonpack.Append(nil, value))
}
