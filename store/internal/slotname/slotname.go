// Package slotname decides what a game's folder or a save slot may be called. The rule
// is the same on every system, so that saves can move between them.
package slotname

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Extension follows a slot's name in the name of its file.
const Extension = ".profile"

const maxSize = 128

// deviceName matches what Windows opens as a device, whatever the folder or extension.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// Check returns what is wrong with the name of a "game" or a "slot".
func Check(of, name string) error {
	if err := flaw(name); err != nil {
		return fmt.Errorf("%s name %.200q %w", of, name, err)
	}
	return nil
}

// flaw completes a sentence that starts with the name.
func flaw(name string) error {
	const forbidden = `/\:*?"<>|`
	switch {
	case name == "":
		return errors.New("is empty")
	case len(name) > maxSize:
		return fmt.Errorf("is longer than %d bytes", maxSize)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("holds a control character or is not UTF-8")
	case strings.ContainsAny(name, forbidden):
		return errors.New("holds one of " + forbidden)
	case strings.Trim(name, ". ") != name:
		return errors.New("starts or ends with a dot or a space")
	case deviceName.MatchString(name):
		return errors.New("is reserved on Windows")
	}
	return nil
}
