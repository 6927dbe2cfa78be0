package main

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/hinterland/hinterland/cmd/explorer/internal/online"
)

const defaultSeed = 1

type role uint8

const (
	alone role = iota
	hosting
	joining
)

// settings stand for the desktop's flags.
type settings struct {
	online.Invitation
	role          role
	profile, name string
	tour          int // stops, or -1 to play
}

// readSettings reads the address's fragment. That a tab hosts is kept in its history's state, which
// survives a reload but is not copied, so a host's address is also the link that joins it.
func readSettings() (s settings, err error) {
	s = settings{Invitation: online.Invitation{Seed: defaultSeed}, tour: -1}
	values, err := url.ParseQuery(strings.TrimPrefix(js.Global().Get("location").Get("hash").String(), "#"))
	if err != nil {
		return s, fmt.Errorf("the address is not whole: %w", err)
	}
	s.Via, s.Code, s.profile, s.name = values.Get("via"), values.Get("code"), values.Get("profile"), values.Get("name")
	if state := js.Global().Get("history").Get("state"); state.Truthy() {
		s.profile, s.name = state.Get("profile").String(), state.Get("name").String()
		s.role = role(state.Get("role").Int())
	} else if s.Code != "" {
		s.role = joining
	}
	s.name = cmp.Or(s.name, [...]string{"Wanderer", "Host", "Guest"}[s.role])
	if values.Has("seed") {
		if s.Seed, err = strconv.ParseUint(values.Get("seed"), 10, 64); err != nil {
			return s, fmt.Errorf("the seed %.40q in the address is not a whole number", values.Get("seed"))
		}
	}
	if values.Has("tour") {
		if s.tour, err = strconv.Atoi(values.Get("tour")); err != nil || s.tour < 0 {
			return s, fmt.Errorf("the tour %.40q in the address is not a number of stops", values.Get("tour"))
		}
	}
	return s, nil
}

// load loads the page again, with these settings.
func (s settings) load() {
	state := js.Null()
	address := s.Link(pageURL())
	if s.role == alone {
		address = pageURL() + "#" + url.Values{"profile": {s.profile}, "seed": {strconv.FormatUint(s.Seed, 10)}}.Encode()
	} else {
		state = js.ValueOf(map[string]any{"profile": s.profile, "name": s.name, "role": int(s.role)})
	}
	js.Global().Get("history").Call("replaceState", state, "", address)
	js.Global().Get("location").Call("reload")
}

func pageURL() string {
	page, _, _ := strings.Cut(js.Global().Get("location").Get("href").String(), "#")
	return page
}
