package contract

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
)

const (
	maxToolName = 128
	// maxSchemaFaults is how many faults of one schema are spelt out.
	maxSchemaFaults = 3
)

// Faults returns the ways in which a contract's tools break the protocol or
// would confuse an agent, a line each.
func Faults(c Contract) []string {
	var faults []string
	for tools := canonicalList(c.Tools, "name"); len(tools) > 0; {
		name := tools[0].name
		sameName := takeNamed(&tools, name)
		if name == "" {
			for _, each := range sameName {
				faults = append(faults, "a tool has no name: "+brief(each.text))
			}
			continue
		}
		found := nameFaults(name, len(sameName))
		for _, each := range sameName {
			found = append(found, toolFaults(jsontext.Parse(each.text))...)
		}
		for _, fault := range found {
			faults = append(faults, "tool "+quoted(name)+": "+fault)
		}
	}
	return faults
}

func nameFaults(name string, timesListed int) []string {
	const (
		duplicate = "duplicate name, listed %d times; a client can call only one of them"
		invalid   = "invalid name; use 1 to %d of A-Z, a-z, 0-9, _, - and ."
	)
	var faults []string
	if timesListed > 1 {
		faults = append(faults, fmt.Sprintf(duplicate, timesListed))
	}
	if len(name) > maxToolName || strings.ContainsFunc(name, isForbiddenInName) {
		faults = append(faults, fmt.Sprintf(invalid, maxToolName))
	}
	return faults
}

func isForbiddenInName(r rune) bool {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	isDigit := '0' <= r && r <= '9'
	return !isLetter && !isDigit && !strings.ContainsRune("_-.", r)
}

func toolFaults(tool *node) []string {
	return append(fieldFaults(tool, "inputSchema"), fieldFaults(tool, "outputSchema")...)
}

// HasFault reports whether Faults finds one in a field of a tool's definition.
func HasFault(definition, field string) bool {
	return len(fieldFaults(jsontext.Parse(definition), field)) > 0
}

func fieldFaults(tool *node, field string) []string {
	declared := tool.Get(field)
	switch {
	case field == "inputSchema":
		return inputFaults(declared)
	case field == "outputSchema" && declared != nil:
		return schemaFaults(field, declared)
	}
	return nil
}

func inputFaults(declared *node) []string {
	const notObject = `invalid inputSchema: it must be an object with "type":"object", not `
	switch {
	case declared == nil:
		return []string{`no inputSchema; a tool without parameters has {"type":"object"}`}
	case declared.Get("type").Str() != "object":
		return []string{notObject + brief(declared.Text())}
	}
	return schemaFaults("inputSchema", declared)
}

// schemaFaults spells out the first few faults of the schema in a tool's field.
func schemaFaults(field string, root *node) []string {
	var faults []string
	for _, fault := range SchemaFaults(root) {
		if fault.path != "" {
			fault.path = " at " + fault.path
		}
		faults = append(faults, "invalid "+field+fault.path+": "+fault.Message)
	}
	if more := len(faults) - maxSchemaFaults; more > 0 {
		faults = faults[:maxSchemaFaults]
		faults[maxSchemaFaults-1] += fmt.Sprintf(" (and %d more)", more)
	}
	return faults
}

// SchemaFault is one thing that is wrong with a schema, or with one inside it.
type SchemaFault struct {
	At      *jsontext.Node
	Message string
	path    string // of the schema that holds At, as a diff spells it
}

// SchemaFaults finds what no dialect from draft 4 to 2020-12 allows.
func SchemaFaults(root *jsontext.Node) []SchemaFault {
	var faults []SchemaFault
	report := func(at *node, path, message string) { faults = append(faults, SchemaFault{at, message, path}) }
	document := schema.NewDocument(root)
	hasIDs := strings.Contains(root.Text(), `"$id"`)
	isDangling := func(ref *node) bool {
		// The resolver matches an $id only as text, so a URL may be another spelling of one.
		mayBeID := hasIDs && !strings.HasPrefix(ref.Str(), "#")
		return document.Target(ref) == nil && !mayBeID
	}
	walk("", root, func(path string, subschema *node) bool {
		if !schema.IsSchema(subschema) {
			report(subschema, path, "a schema must be an object or a boolean, not "+brief(subschema.Text()))
		}
		for _, keyword := range subschema.Members() {
			if want, ok := schema.CheckKeyword(keyword); !ok {
				got := brief(keyword.Text())
				report(keyword, path, fmt.Sprintf("%q must be %s, not %s", keyword.Name, want, got))
			} else if keyword.Name == "$ref" && isDangling(keyword) {
				const dangling = "$ref %s leads to nothing in this schema, and clients fetch no other"
				report(keyword, path, fmt.Sprintf(dangling, brief(keyword.Text())))
			}
		}
		return true
	})
	return faults
}
