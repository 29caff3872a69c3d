package schema

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxSize = 4 << 20
	// maxReading bounds the bytes that are read of one schema. A definition
	// counts each time that a reference leads to it.
	maxReading = 128 << 20
	// valueCost is what one value of an enum adds to that: it is read into far more than its text.
	valueCost = 32
)

var errTooLarge = fmt.Errorf("the schema is past the limit of %d MiB, or of %d MiB with its references followed", maxSize>>20, maxReading>>20)

// document is what the parts of one schema share. It is for one goroutine.
type document struct {
	root    gjson.Result
	read    int
	members map[string]map[string]gjson.Result // by the pointer to what holds them
	anchors map[string]gjson.Result
}

func (d *document) isExhausted() bool { return len(d.root.Raw) > maxSize || d.read > maxReading }

// mayRead counts node as read, and reports whether that is within the limits.
func (d *document) mayRead(node gjson.Result) bool {
	d.read += len(node.Raw)
	return !d.isExhausted()
}

// resolve returns what a local $ref points to. Any other kind of reference is
// not found: nothing is ever fetched.
func (d *document) resolve(ref string) (gjson.Result, bool) {
	pointer, local := strings.CutPrefix(ref, "#")
	if decoded, err := url.PathUnescape(pointer); err == nil {
		pointer = decoded
	}
	switch {
	case !local:
		return gjson.Result{}, false
	case pointer == "":
		return d.root, true
	case pointer[0] != '/':
		return d.anchor(pointer)
	}
	node, walked := d.root, 0
	for token := range strings.SplitSeq(pointer[1:], "/") {
		node = d.membersOf(node, pointer[:walked])[strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")]
		if walked += 1 + len(token); !node.Exists() {
			return node, false
		}
	}
	return node, true
}

// membersOf indexes an object or array once, so that many references into
// $defs do not each search it from the top.
func (d *document) membersOf(node gjson.Result, pointer string) map[string]gjson.Result {
	if members, known := d.members[pointer]; known || node.Type != gjson.JSON || !d.mayRead(node) {
		return members
	}
	members, isArray := map[string]gjson.Result{}, node.IsArray()
	for key, value := range node.All() {
		if isArray {
			key.Str = strconv.Itoa(len(members))
		}
		members[key.Str] = value
	}
	if d.members == nil {
		d.members = map[string]map[string]gjson.Result{}
	}
	d.members[pointer] = members
	return members
}

func (d *document) anchor(name string) (gjson.Result, bool) {
	if d.anchors == nil {
		d.anchors = map[string]gjson.Result{}
		for _, section := range []string{"definitions", "$defs"} {
			for definition := range d.root.Get(section).Values() {
				d.anchors[definition.Get("$anchor").Str] = definition
			}
		}
	}
	definition, found := d.anchors[name]
	return definition, found
}
