package agents

import (
	"cmp"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

func (s *codexSchema) firstFault() *Change {
	var fault *Change
	s.walk(func(each *codexSchema) { fault = cmp.Or(fault, each.fault) })
	return fault
}

// wideIntegerFault finds an integer that needs 65 to 128 bits under additionalProperties.
// Codex fails on one only there, whichever keyword holds it.
func (s *codexSchema) wideIntegerFault() *Change {
	var fault *Change
	for _, group := range s.groups {
		for _, child := range group.schemas {
			if group.keyword != "additionalProperties" {
				fault = cmp.Or(fault, child.wideIntegerFault())
				continue
			}
			child.walkValues(func(value *jsontext.Node) {
				if fault == nil && codexIsWideInteger(value) {
					fault = &Change{
						Rule:    "schema-invalid",
						Path:    child.path,
						Message: "additionalProperties holds an integer that does not fit in 64 bits",
						Fix:     "Leave out that bound or value, or make it smaller.",
						IsLoss:  true,
					}
				}
			})
		}
	}
	return fault
}

func codexIsWideInteger(value *jsontext.Node) bool {
	text := value.Text()
	if value.Kind() != jsontext.KindNumber || len(text) < 20 || strings.ContainsAny(text, ".eE") {
		return false
	}
	isWithin := func(least, most string) bool {
		return jsontext.CompareNumbers(least, text) <= 0 && jsontext.CompareNumbers(text, most) <= 0
	}
	return !isWithin("-9223372036854775808", "18446744073709551615") &&
		isWithin("-170141183460469231731687303715884105728", "340282366920938463463374607431768211455")
}

// firstEncrypted returns a schema with "encrypted": true that only properties and items lead to.
func (s *codexSchema) firstEncrypted() *codexSchema {
	if s.values.Get("encrypted") == "true" {
		return s
	}
	for _, group := range s.groups {
		if group.keyword != "properties" && group.keyword != "items" {
			continue
		}
		for _, child := range group.schemas {
			if found := child.firstEncrypted(); found != nil {
				return found
			}
		}
	}
	return nil
}
