package mapscan

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/plain"
)

// Report is what a world holds. Hidden layers and objects count.
type Report struct {
	Title string `json:"title"`
	// Levels counts LDtk levels or Tiled maps.
	Levels  int `json:"levels"`
	Objects int `json:"objects"`
	// Tiles counts placed pictures, stacked ones included: neither backgrounds
	// and image layers, nor cells that have only a value.
	Tiles int `json:"tiles"`
	// Kinds counts the objects of each kind.
	Kinds    map[string]int `json:"kinds"`
	Bounds   []Bounds       `json:"bounds"`
	Warnings []string       `json:"warnings"`
}

// Bounds is the rectangle around the levels of one space.
type Bounds struct {
	Space  string  `json:"space"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "title    %s\nlevels   %d\nobjects  %d\ntiles    %d\n", plain.Text(r.Title), r.Levels, r.Objects, r.Tiles)
	for _, box := range r.Bounds {
		fmt.Fprintf(&b, "bounds   %.12g by %.12g at (%.12g, %.12g)", box.Width, box.Height, box.X, box.Y)
		if box.Space != "" {
			fmt.Fprintf(&b, " in %q", box.Space)
		}
		b.WriteByte('\n')
	}
	for _, kind := range slices.Sorted(maps.Keys(r.Kinds)) {
		fmt.Fprintf(&b, "kind     %s: %d\n", plain.Text(kind), r.Kinds[kind])
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(&b, "warning  %s\n", plain.Text(warning))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
