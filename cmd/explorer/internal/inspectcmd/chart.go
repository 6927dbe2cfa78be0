package inspectcmd

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/chart"
)

func (t *tool) chart() *cobra.Command {
	var opts chart.Options
	var area areaFlags
	cmd := t.command(&cobra.Command{
		Use:     "map [FILE]",
		Short:   "Draw where the profile has data",
		Long:    "Draw where the profile has data, in a PNG file that is map.png unless named.\nWithout --space, it shows the space that has the most.",
		Example: "  explorer inspect map saved.png --area=-2048,-2048,4096,4096",
		Args:    cobra.MaximumNArgs(1),
	}, func(j *job) (err error) {
		file := "map.png"
		if len(j.args) > 0 {
			file = j.args[0]
		}
		if j.cmd.Flags().Changed("space") {
			opts.Space = &area.space
		}
		if j.cmd.Flags().Changed("area") {
			opts.Area, err = parseRect(area.rect)
		}
		if err = errors.Join(err, checkPicture(file)); err != nil {
			return err
		}
		return j.read(func(p *inspect.Profile) error {
			c, err := chart.Draw(j.ctx, p, opts)
			if err != nil {
				return err
			}
			return j.writeChart(c, file)
		})
	})
	cmd.Flags().IntVar(&opts.Size, "size", 1024, "the side of the map, in `pixels`")
	area.add(cmd)
	return cmd
}

// checkPicture refuses to write over anything but another picture.
func checkPicture(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := png.DecodeConfig(f); err != nil {
		return fmt.Errorf("%s exists, and is not a PNG file", path)
	}
	return nil
}

func (j *job) writeChart(c chart.Chart, path string) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, c.Image); err != nil {
		return err
	}
	if err := os.WriteFile(path, encoded.Bytes(), 0o666); err != nil {
		return err
	}
	if j.json {
		return j.encode(c)
	}
	j.printf("Drew %s and %s in %s.", counted(c.Chunks, "chunk"), counted(c.Items, "item"), path)
	if len(c.Spaces) > 1 || len(c.Spaces) == 1 && c.Spaces[0] != c.Space {
		j.printf("That is the space %q. Those with data are %q.", c.Space, c.Spaces)
	}
	return nil
}
