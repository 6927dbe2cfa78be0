package navsuite

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/testkit/gridland"
)

// every is how many of a file's scenarios there are to each that is run.
const every = 20

// usualGrids is where the maps are looked for, from the checkout.
const usualGrids = "../shared/grids"

// course is a map with its scenarios.
type course struct {
	name      string
	land      *gridland.Land
	scenarios []scenario
}

type scenario struct {
	from, to image.Point
	optimum  float64 // in cells
}

// courses reads a map of the Moving AI Lab's format, or a folder of them. If none is named and the usual folder is absent, it makes some.
func courses(o measure.Options) ([]course, error) {
	path := cmp.Or(o.Grids, usualGrids)
	info, err := os.Stat(path)
	if o.Grids == "" && (o.Quick || errors.Is(err, fs.ErrNotExist)) {
		o.Progress("the run is quick, or " + usualGrids + " is absent, so the maps are generated; --grids names others")
		return generate(o), nil
	}
	if err != nil {
		return nil, err
	}
	files := []string{path}
	if info.IsDir() {
		if files, _ = filepath.Glob(filepath.Join(path, "*.map")); len(files) == 0 {
			return nil, fmt.Errorf("%s has no .map files", path)
		}
	}
	var list []course
	for _, file := range files {
		grid, errGrid := os.ReadFile(file)
		scenarios, errScenarios := os.ReadFile(file + ".scen")
		if err := cmp.Or(errGrid, errScenarios); err != nil {
			return nil, err
		}
		c, err := parse(string(grid), string(scenarios))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		c.name = strings.TrimSuffix(filepath.Base(file), ".map")
		list = append(list, c)
	}
	return list, nil
}

func parse(grid, scenarios string) (c course, err error) {
	const headerWords = 7
	words := strings.Fields(grid)
	var width, height int
	if _, err := fmt.Sscanf(strings.Join(words[:min(len(words), headerWords)], " "), "type octile height %d width %d map", &height, &width); err != nil {
		return c, fmt.Errorf("its header: %w", err)
	}
	rows := words[min(len(words), headerWords):]
	if len(rows) != height || height == 0 || slices.ContainsFunc(rows, func(row string) bool { return len(row) != width }) {
		return c, fmt.Errorf("it does not have %d rows of %d cells", height, width)
	}
	c.land = gridland.New(width, height)
	for y, row := range rows {
		for x := range width {
			if mark := row[x]; mark != '.' && mark != 'G' && mark != 'S' {
				c.land.Set(x, y, gridland.Wall)
			}
		}
	}
	lines := strings.Split(strings.TrimSpace(scenarios), "\n")
	for i := 1; i < len(lines); i += every {
		var s scenario
		fields := strings.Fields(lines[i])
		_, err := fmt.Sscan(strings.Join(fields[max(len(fields)-5, 0):], " "), &s.from.X, &s.from.Y, &s.to.X, &s.to.Y, &s.optimum)
		if err != nil || !c.land.Open(s.from.X, s.from.Y) || !c.land.Open(s.to.X, s.to.Y) {
			return c, fmt.Errorf("line %d of its scenarios does not end with two open cells and a length", i+1)
		}
		if s.optimum > 0 {
			c.scenarios = append(c.scenarios, s)
		}
	}
	if len(c.scenarios) == 0 {
		return c, errors.New("it has no scenarios")
	}
	return c, nil
}

// generate makes rooms, a maze and scattered walls, with scenarios of all lengths.
func generate(o measure.Options) []course {
	rng, size, count := rand.New(rand.NewPCG(1, 1)), 512, o.Size(100)
	if o.Quick {
		size = 128
	}
	list := []course{
		{name: "rooms", land: gridland.Rooms(rng, size, 15, 1, 0.6)},
		{name: "maze", land: gridland.Rooms(rng, size, 8, 8, 0)},
		{name: "random", land: gridland.Scatter(rng, size, size, 0.2)},
	}
	for i := range list {
		c, plain := &list[i], newPlain(list[i].land)
		for len(c.scenarios) < count {
			reach := 1 + size*(len(c.scenarios)+1)/count
			s := scenario{from: image.Pt(rng.IntN(size), rng.IntN(size))}
			s.to = s.from.Add(image.Pt(rng.IntN(2*reach+1)-reach, rng.IntN(2*reach+1)-reach))
			if c.land.Open(s.from.X, s.from.Y) && c.land.Open(s.to.X, s.to.Y) {
				_, s.optimum = plain.find(s.from, s.to)
			}
			if s.optimum > 0 {
				c.scenarios = append(c.scenarios, s)
			}
		}
	}
	return list
}
