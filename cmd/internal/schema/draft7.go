package schema

import (
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/wordlist"
)

// laterKeywords came after draft-07, which therefore lets them hold anything.
const laterKeywords = "$defs $anchor prefixItems dependentSchemas dependentRequired unevaluatedItems " +
	"unevaluatedProperties contentSchema minContains maxContains"

// Draft7Faults returns the values within a schema that draft-07's meta-schema does not allow.
func Draft7Faults(root *jsontext.Node) []*jsontext.Node {
	var faults []*node
	for pending := []*node{root}; root != nil && len(pending) > 0; pending = pending[1:] {
		if !IsSchema(pending[0]) {
			faults = append(faults, pending[0])
		}
		for _, keyword := range pending[0].Members() {
			if wordlist.Has(laterKeywords, keyword.Name) {
				continue
			}
			if !fitsDraft7(keyword) {
				faults = append(faults, keyword)
				continue
			}
			for _, child := range Subschemas(keyword) {
				if keyword.Name != "dependencies" || !IsNames(child) {
					pending = append(pending, child)
				}
			}
		}
	}
	return faults
}

// fitsDraft7 adds to CheckKeyword what draft-07 is stricter about than some other draft.
func fitsDraft7(keyword *node) bool {
	if _, ok := CheckKeyword(keyword); !ok {
		return false
	}
	switch keyword.Name {
	case "exclusiveMinimum", "exclusiveMaximum":
		return keyword.Kind() == jsontext.KindNumber
	case "readOnly":
		return keyword.Kind() == jsontext.KindBoolean
	case "$comment", "contentMediaType", "contentEncoding":
		return keyword.Kind() == jsontext.KindString
	case "items":
		return keyword.Kind() != jsontext.KindArray || len(keyword.Elements()) > 0
	case "enum":
		return len(keyword.Elements()) > 0 && areDistinct(keyword.Elements())
	case "required", "type":
		return areDistinct(keyword.Elements())
	}
	return true
}

func areDistinct(values []*node) bool {
	seen := map[string]bool{}
	for _, value := range values {
		seen[value.Canonical()] = true
	}
	return len(seen) == len(values)
}
