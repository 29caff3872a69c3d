package spec

import "mcpcall/cmd/internal/diagnosis"

// The ids of the rules.
const (
	ruleShape      = "spec-shape"
	ruleCapability = "spec-capability"
	ruleProtocol   = "spec-protocol"
	ruleShould     = "spec-should"
)

// Rules returns the rules that a Checker's findings name.
func Rules() []diagnosis.Rule {
	return []diagnosis.Rule{
		{ID: ruleShape, Severity: diagnosis.Error, Summary: "A message does not fit its protocol version's schema"},
		{ID: ruleCapability, Severity: diagnosis.Error, Summary: "The server uses a capability that was not declared"},
		{ID: ruleProtocol, Severity: diagnosis.Error, Summary: "A message breaks another MUST of the specification"},
		{ID: ruleShould, Severity: diagnosis.Warning, Summary: "A message departs from a SHOULD or a format"},
	}
}
