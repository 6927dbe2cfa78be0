// Package site builds a game into the few static files of a web page, and serves them.
package site

import (
	"context"
	_ "embed" // for the page
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Explorer is the package that is the explorer in a page.
const Explorer = "github.com/hinterland/hinterland/cmd/explorer/internal/webapp"

//go:embed index.html
var index string

// Build writes index.html, wasm_exec.js and game.wasm into a folder. It needs the go command,
// and a working directory from which that can find the package.
func Build(ctx context.Context, pkg, dir string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("building a page needs Go, from https://go.dev/dl; a release has one that is built already")
	}
	run := func(args ...string) (string, error) {
		var problems strings.Builder
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), &problems
		out, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("go %s: %w\n%s", args[0], err, strings.TrimSpace(problems.String()))
		}
		return strings.TrimSpace(string(out)), nil
	}
	switch name, err := run("list", "-f", "{{.Name}}", "--", pkg); {
	case err != nil:
		return fmt.Errorf("run this in a clone of Hinterland, or name your game's main package: %w", err)
	case name != "main":
		return fmt.Errorf("%s is not one main package", pkg)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	wasm := filepath.Join(dir, "game.wasm")
	if _, err := run("build", "-ldflags=-s -w", "-o", wasm, "--", pkg); err != nil {
		return err
	}
	root, err := run("env", "GOROOT") // the script must be that of the Go that compiled it
	if err != nil {
		return err
	}
	script, err := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "wasm_exec.js"), script, 0o644),
		os.WriteFile(filepath.Join(dir, "index.html"), []byte(index), 0o644),
	)
}

// Handler serves the files in a folder, but gives requests for a WebSocket to sockets.
// With no folder, it tells a visitor what they have found.
func Handler(dir string, sockets http.Handler) http.Handler {
	files := http.FileServer(http.Dir(dir))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
			sockets.ServeHTTP(w, r)
		case dir == "":
			fmt.Fprintln(w, "This is a Hinterland rendezvous, with no page of its own.\nTo join a game, give the whole link to: explorer join 'LINK'")
		case strings.Contains(r.URL.Path, "/."):
			http.NotFound(w, r)
		default:
			w.Header().Set("Cache-Control", "no-cache") // so that players all have one version
			files.ServeHTTP(w, r)
		}
	})
}
