package tiled

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// projectClimb is how many folders above a map its project is looked for.
const projectClimb = 4

// classes are a project's custom classes, by name. Maps store only the
// properties that differ from their class's defaults.
type classes map[string]class

type class struct {
	document // whose properties are the defaults
	members  map[string]*node
}

func (c classes) add(doc document, def, list *node) {
	if name := def.get("name"); name != "" {
		members := map[string]*node{}
		for p := range list.all("property") {
			members[p.get("name")] = p
		}
		c[name] = class{document{&node{children: []*node{list}}, doc.file, doc.dir}, members}
	}
}

// readClasses reads the nearest project file in or above dir. No map names its
// project, so one that cannot be read is only a warning.
func readClasses(fsys fs.FS, dir string, warnings *mapfile.Warnings) classes {
	names := findProjects(fsys, dir)
	if len(names) == 0 {
		return nil
	}
	if len(names) > 1 {
		warnings.Addf("%q gives the defaults of classes; the other projects beside it are not read", names[0])
	}
	file, err := readDocument(fsys, ".", names[0])
	c := classes{}
	if ref := file.get("objecttypesfile"); ref != "" { // before Tiled 1.9
		var types document
		types, err = readDocument(fsys, file.dir, ref)
		for def := range types.all("objecttype") {
			c.add(types, def, &node{name: "properties", children: def.children})
		}
	}
	if err != nil {
		warnings.Addf("classes lack their defaults: %v", err)
	}
	for def := range file.all("propertytype") {
		if list := def.child("properties"); list != nil {
			c.add(file, def, list)
		}
	}
	return c
}

func findProjects(fsys fs.FS, dir string) (names []string) {
	for climbed := 0; names == nil && climbed <= projectClimb && mapfile.Reaches(fsys, dir); climbed++ {
		entries, _ := fs.ReadDir(fsys, dir) // a folder that cannot be listed has none
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(path.Ext(name), ".tiled-project") && !strings.HasPrefix(name, "._") {
				names = append(names, path.Join(dir, name))
			}
		}
		dir = path.Join(dir, "..")
	}
	slices.Sort(names)
	return names
}
