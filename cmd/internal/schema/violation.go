package schema

import "mcpcall/cmd/internal/jsontext"

// Problem is the kind of rule that a value breaks.
type Problem int

// The problems.
const (
	Forbidden       Problem = iota // the schema is false
	WrongType                      // type
	NotConst                       // const
	NotInEnum                      // enum
	PatternMismatch                // pattern
	NotMultiple                    // multipleOf
	MatchesNot                     // not
	WrongBranches                  // anyOf, oneOf
	OutOfBounds                    // one of Limits
	MissingProperty                // required, and dependencies
	DuplicateItems                 // uniqueItems
	WrongContains                  // contains, minContains, maxContains
)

// Violation is how a value breaks a schema. It holds the server's text as it
// is, so the caller must escape and shorten what it shows.
type Violation struct {
	Problem Problem
	Path    []Step         // from the whole value to Value
	Value   *jsontext.Node // the part that breaks the rule
	// Keyword is the rule. For MissingProperty it is the name that is required,
	// and for Forbidden and OutOfBounds it is nil.
	Keyword *jsontext.Node
	// Matches is how many branches or items match, for WrongBranches and WrongContains.
	Matches int

	// For OutOfBounds: the limit, its value, and the number or size that is beyond it.
	Limit   Limit
	Bound   Bound
	Measure string
}

// Step leads to an object's member, or to an array's element.
type Step struct {
	Name      string
	Index     int
	IsElement bool
}

func violation(problem Problem, keyword, value *node) *Violation {
	return &Violation{Problem: problem, Keyword: keyword, Value: value}
}

// under adds a step on the way out of the value. Validate reverses the path.
func (v *Violation) under(step Step) *Violation {
	v.Path = append(v.Path, step)
	return v
}
