package config

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mcpcall/cmd/internal/clients"
)

// clientTuning is the Tuning of a definition that Merge has folded into another.
type clientTuning struct {
	client string
	tuning clients.Tuning
}

// TuningIn returns the Tuning that a client's own file gives the server, which after
// Merge need not be the entry's file.
func (e Entry) TuningIn(clientName string) clients.Tuning {
	if e.Client == clientName {
		return e.Tuning
	}
	for _, other := range e.otherTunings {
		if other.client == clientName {
			return other.tuning
		}
	}
	return clients.Tuning{}
}

// readTuning passes over a value of the wrong type, since mcpcall reaches the server without it.
func (e *Entry) readTuning(server node) {
	if !e.Format().HasClient() {
		return
	}
	fields := e.Format().Tuning
	get := func(name string) node {
		if name == "" {
			return node{}
		}
		return server.get(name)
	}
	if only := get(fields.Only); only.kind == list {
		e.Tuning.Only = []string{}
		for _, word := range only.children {
			e.Tuning.Only = append(e.Tuning.Only, fields.ToolsIn(word.text)...)
		}
	}
	if except := get(fields.Except); except.kind == list {
		for _, word := range except.children {
			e.Tuning.Except = append(e.Tuning.Except, word.text)
		}
	}
	e.Tuning.StartWait = cmp.Or(
		get(fields.WaitSeconds).duration(time.Second),
		get(fields.WaitMilliseconds).duration(time.Millisecond),
	)
}

// duration returns 0 unless n is a positive number.
func (n node) duration(unit time.Duration) time.Duration {
	const longest = 365 * 24 * time.Hour // so that no number overflows
	count, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
	if n.kind != number || err != nil || !(count > 0) {
		return 0
	}
	return time.Duration(min(count*float64(unit), float64(longest)))
}
