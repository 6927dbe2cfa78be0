package streamsuite

import (
	"bytes"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/world"
)

// plot draws every timed frame as a stacked bar, against the budget, as SVG.
func plot(frames []world.FrameCost, budget time.Duration) []byte {
	const left, top, width, height, tallest = 50, 30, 800, 220, 4 * time.Millisecond
	y := func(d time.Duration) float64 { return top + height*(1-float64(min(d, tallest))/float64(tallest)) }
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`, left+width+20, top+height+30)
	b.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	for i, layer := range []struct {
		name, colour string
		upTo         func(world.FrameCost) time.Duration
	}{
		{"streaming and saving", "#4c9be8", func(f world.FrameCost) time.Duration { return f.Total }},
		{"active states", "#f2b134", func(f world.FrameCost) time.Duration { return f.Scripts + f.States }},
		{"ticking the moving items", "#5cb377", func(f world.FrameCost) time.Duration { return f.Scripts }},
	} {
		fmt.Fprintf(&b, `<path fill="%s" d="M%d %d`, layer.colour, left, top+height)
		for n, f := range frames {
			fmt.Fprintf(&b, "V%.0fH%.1f", y(layer.upTo(f)), left+width*float64(n+1)/float64(len(frames)))
		}
		fmt.Fprintf(&b, `V%dZ"/><rect x="%d" y="8" width="12" height="12" fill="%s"/><text x="%d" y="18">%s</text>`+"\n",
			top+height, left+i*180, layer.colour, left+i*180+16, layer.name)
	}
	for d := time.Duration(0); d <= tallest; d += time.Millisecond {
		fmt.Fprintf(&b, `<text x="%d" y="%.0f" text-anchor="end">%d ms</text>`, left-6, y(d)+4, d.Milliseconds())
	}
	fmt.Fprintf(&b, `<path stroke="#d1342f" stroke-dasharray="6 4" d="M%d %.0fh%d"/><text x="%d" y="%.0f" fill="#d1342f">budget</text>`, left, y(budget), width, left+4, y(budget)-16)
	fmt.Fprintf(&b, `<text x="%d" y="%d">%d Updates at 60 a second</text></svg>`+"\n", left, top+height+20, len(frames))
	return b.Bytes()
}
