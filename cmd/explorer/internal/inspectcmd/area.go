package inspectcmd

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/worlditem"
)

// areaFlags are --area and --space.
type areaFlags struct{ rect, space string }

func (a *areaFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.rect, "area", "", "a rectangle, as `X,Y,WIDTH,HEIGHT`")
	cmd.Flags().StringVar(&a.space, "space", "", "the `name` of a space; alone, it means all of that space")
}

// parse returns nil if neither flag was given.
func (a *areaFlags) parse(cmd *cobra.Command) (*inspect.Area, error) {
	switch {
	case cmd.Flags().Changed("area"):
		rect, err := parseRect(a.rect)
		return &inspect.Area{Space: a.space, Rect: rect}, err
	case cmd.Flags().Changed("space"):
		return &inspect.Area{Space: a.space, Rect: worlditem.Rect{}.Grow(math.MaxFloat64)}, nil
	}
	return nil, nil
}

func parseRect(s string) (worlditem.Rect, error) {
	var v [4]float64
	parts := strings.Split(s, ",")
	ok := len(parts) == len(v)
	for i := 0; ok && i < len(v); i++ {
		var err error
		v[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		ok = err == nil && math.Abs(v[i]) <= 4*worlditem.MaxCoordinate
	}
	if r := worlditem.XYWH(v[0], v[1], v[2], v[3]); ok && !r.Empty() && min(v[2], v[3]) >= 1e-6 {
		return r, nil
	}
	return worlditem.Rect{}, fmt.Errorf("--area %.80q is not X,Y,WIDTH,HEIGHT with a width and height above 0", s)
}
