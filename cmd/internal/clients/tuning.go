package clients

import (
	"slices"
	"strings"
	"time"
)

// Tuning is what a config's entry asks of its client, and not of the server. The zero
// value leaves the client's defaults.
type Tuning struct {
	// Only has the tools that are on. Nil means all of them, and an empty list none.
	Only []string
	// Except has the tools that are off, even if Only names them.
	Except    []string
	StartWait time.Duration
}

// TuningFields names the fields of an entry that make its Tuning. A client lacks those that are "".
type TuningFields struct {
	Only, Except string
	// OnlyTakesArguments is set if "tool(anything)" in Only means the tool.
	OnlyTakesArguments bool
	// The first of these two wins.
	WaitSeconds, WaitMilliseconds string
}

// Filters reports whether any tool may be off.
func (t Tuning) Filters() bool { return t.Only != nil || len(t.Except) > 0 }

// Enables reports whether the tool that the server calls name is on.
func (t Tuning) Enables(name string) bool {
	return (t.Only == nil || slices.Contains(t.Only, name)) && !slices.Contains(t.Except, name)
}

// ToolsIn returns the names that one word of the field Only stands for.
func (f TuningFields) ToolsIn(word string) []string {
	if name, _, hasArguments := strings.Cut(word, "("); hasArguments && f.OnlyTakesArguments {
		return []string{word, name}
	}
	return []string{word}
}
