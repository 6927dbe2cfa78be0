package inspectcmd

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/store/bolt"
)

// pageRows is how many rows of a table line up, which bounds those in memory.
const pageRows = 1000

// output writes a report, in which a profile's text is only ever text. Errors
// of writing wait for close.
type output struct {
	out   *bufio.Writer
	table *tabwriter.Writer
	rows  int
	meter *meter
}

func newOutput(cmd *cobra.Command) *output {
	o := &output{meter: newMeter(cmd.ErrOrStderr())}
	stdout := cmd.OutOrStdout()
	if isTerminal(stdout) {
		stdout = overMeter{stdout, o.meter}
	}
	o.out = bufio.NewWriterSize(stdout, 64<<10)
	o.table = tabwriter.NewWriter(o.out, 0, 0, 2, ' ', 0)
	return o
}

// printf writes one line.
func (o *output) printf(format string, args ...any) {
	o.table.Flush()
	fmt.Fprintln(o.out, plain.Text(fmt.Sprintf(format, args...)))
}

// row writes one line of a table.
func (o *output) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cmp.Or(plain.Text(fmt.Sprint(cell)), "-")
	}
	fmt.Fprintln(o.table, strings.Join(texts, "\t"))
	o.rows++
	if o.rows%pageRows == 0 {
		o.table.Flush()
	}
}

// encode writes a value as one line of JSON.
func (o *output) encode(v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	for _, r := range string(text) {
		if plain.Unsafe(r) {
			fmt.Fprintf(o.out, `\u%04x`, r)
		} else {
			_, _ = o.out.WriteRune(r)
		}
	}
	return o.out.WriteByte('\n')
}

func (o *output) close() error {
	o.meter.clear()
	o.table.Flush()
	return o.out.Flush()
}

// meter shows progress on a terminal, once work has gone on for a moment.
type meter struct {
	w       io.Writer // nil to show nothing
	started time.Time
	bar     *progressbar.ProgressBar
	label   string
}

func newMeter(w io.Writer) *meter {
	if !isTerminal(w) {
		w = nil
	}
	return &meter{w: w, started: time.Now()}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// stage is for work whose total is known, or else is -1.
func (m *meter) stage(label string) bolt.Progress {
	const delay = 300 * time.Millisecond
	return func(done, total int64) {
		if m.w == nil || m.bar == nil && time.Since(m.started) < delay {
			return
		}
		if m.bar == nil || label != m.label {
			m.clear()
			m.label, m.bar = label, progressbar.NewOptions64(total,
				progressbar.OptionSetWriter(m.w), progressbar.OptionSetDescription(label), progressbar.OptionShowBytes(true),
				progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(20),
				progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
		}
		_ = m.bar.Set64(done) // a bar that fails costs nothing
	}
}

// count is for work that tells only each step's bytes.
func (m *meter) count(label string) func(bytes int) {
	const step = 64 << 10
	show, done := m.stage(label), int64(0)
	return func(bytes int) {
		before := done
		done += int64(bytes)
		if done/step > before/step {
			show(done, -1)
		}
	}
}

func (m *meter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}

// overMeter writes to a terminal that the meter may be using.
type overMeter struct {
	io.Writer
	meter *meter
}

func (w overMeter) Write(b []byte) (int, error) {
	w.meter.clear()
	w.meter.w = nil // the report is progress enough
	return w.Writer.Write(b)
}

func formatBytes[N int | int64](n N) string {
	switch {
	case n < 10_000:
		return fmt.Sprintf("%d B", n)
	case n < 10_000_000:
		return fmt.Sprintf("%.1f kB", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(n)/1e6)
}

// counted returns "1 item" or "2 items".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
