package tiled

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// parseXML expands no entities and fetches no DTD.
func parseXML(text []byte) (*node, error) {
	dec := xml.NewDecoder(bytes.NewReader(text))
	dec.CharsetReader = charsetReader
	root, err := readElements(dec)
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: not valid XML: %.120q", syntax.Line, syntax.Msg)
	}
	if err != nil {
		line, _ := dec.InputPos()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	return root, nil
}

func charsetReader(label string, r io.Reader) (io.Reader, error) {
	switch strings.ToLower(label) {
	case "utf8", "utf-16", "us-ascii", "ascii": // UTF-16 has been converted already
		return r, nil
	case "iso-8859-1", "latin1", "windows-1252", "cp1252":
		return charmap.Windows1252.NewDecoder().Reader(r), nil
	}
	return nil, errors.New("save the file as UTF-8")
}

func readElements(dec *xml.Decoder) (*node, error) {
	top := &node{}
	open, count := []*node{top}, 0
	for {
		token, err := dec.Token()
		switch {
		case errors.Is(err, io.EOF) && len(top.children) == 1:
			return top.children[0], nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("not valid XML: it has %d outermost elements", len(top.children))
		case err != nil:
			return nil, err
		}
		switch parent := open[len(open)-1]; t := token.(type) {
		case xml.StartElement:
			n := newElement(t)
			if n.name == "tile" && (parent.name == "data" || parent.name == "chunk") {
				// A node for each cell would be costly, so these become CSV.
				parent.text = append(append(parent.text, cmp.Or(n.get("gid"), "0")...), ',')
			} else {
				parent.children = append(parent.children, n)
				count++
			}
			open = append(open, n)
			if len(open) > maxDepth {
				return nil, errTooDeep
			}
			if count > maxNodes {
				return nil, errTooMany
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			switch parent.name {
			case "data", "chunk", "property", "item", "text":
				parent.text = append(parent.text, t...)
			}
		}
	}
}

func newElement(t xml.StartElement) *node {
	n := &node{name: t.Name.Local, attrs: make([]attr, len(t.Attr))}
	for i, a := range t.Attr {
		n.attrs[i] = attr{a.Name.Local, a.Value}
	}
	return n
}
