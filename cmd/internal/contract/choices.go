package contract

import (
	"maps"
	"slices"

	"mcpcall/cmd/internal/schema"
)

// choices is the values that some forms allow, going by type, enum and const.
type choices struct {
	free   schema.TypeSet // any value of these types
	values valueSet       // and these besides
}

func choicesOf(forms []*form) choices {
	c := choices{values: valueSet{}}
	for _, f := range forms {
		if f.values == nil {
			c.free |= f.types
		}
		maps.Copy(c.values, f.values)
	}
	if c.values["null"] != 0 {
		c.free |= schema.TypeNull
	}
	if c.values["true"] != 0 && c.values["false"] != 0 {
		c.free |= schema.TypeBoolean
	}
	maps.DeleteFunc(c.values, func(_ string, t schema.TypeSet) bool { return t&c.free != 0 })
	return c
}

func (c choices) types() schema.TypeSet { return c.free | c.values.types() }

// beyond returns the values, and the whole types, that c allows and other does not.
func (c choices) beyond(other choices) (values []string, types schema.TypeSet) {
	for value, t := range c.values {
		if t&other.free == 0 && other.values[value] == 0 {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values, c.free &^ other.free
}

func (c choices) String() string {
	if len(c.values) == 0 {
		return c.free.String()
	}
	values := listed(slices.Sorted(maps.Keys(c.values)))
	if len(c.values) > 1 {
		values = "one of " + values
	}
	if c.free != 0 {
		return c.free.String() + " or " + values
	}
	return values
}

// summary names what some forms allow in a few words: a type, values or fields.
func summary(forms []*form) string {
	if len(forms) != 1 || len(forms[0].properties) == 0 {
		return choicesOf(forms).String()
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(forms[0].properties)) {
		field := displayName(name)
		if tag := tagOf(forms[0].properties[name]); tag != "" {
			field += ": " + tag
		}
		fields = append(fields, field)
	}
	return "object {" + listed(fields) + "}"
}

// tagOf returns the only value that a property may have, or "". Such a
// property usually tells the branches of a union apart.
func tagOf(property allOf) string {
	if values := property[0].Get("enum").Elements(); len(values) == 1 {
		return values[0].Text()
	}
	return property[0].Get("const").Text()
}

// outline is the summary of a whole schema.
func outline(root *node) string {
	work := schema.NewBudget(len(root.Text()), diffStepsPerByte)
	return summary(expander{schema.NewDocument(root), work}.forms(allOf{root}))
}
