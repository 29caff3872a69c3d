package jsontext

import (
	"slices"
	"strconv"
	"strings"
)

// Pointer returns the JSON pointer that takes these steps.
func Pointer(steps ...string) string {
	var pointer strings.Builder
	for _, step := range steps {
		pointer.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(step, "~", "~0"), "/", "~1"))
	}
	return pointer.String()
}

// Children returns an object's members, or an array's elements.
func (n *Node) Children() []*Node {
	if n.Kind() == KindObject {
		return n.Members()
	}
	return n.Elements()
}

// PointerTo returns the JSON pointer from n to a value within it. Finding it afterwards
// spares a walk from building a path for every value.
func (n *Node) PointerTo(inner *Node) string {
	holdsInner := func(child *Node) bool {
		return child.Offset() <= inner.Offset() && inner.Offset() < child.Offset()+len(child.Text())
	}
	var steps []string
	for n != inner {
		at := slices.IndexFunc(n.Children(), holdsInner)
		step := strconv.Itoa(at)
		if n.Kind() == KindObject {
			step = n.Members()[at].Name
		}
		steps = append(steps, step)
		n = n.Children()[at]
	}
	return Pointer(steps...)
}
