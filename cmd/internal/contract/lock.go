package contract

import (
	"maps"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

const (
	// MaxLockSize is the most bytes that are read as a lock. Write no more.
	MaxLockSize = 128 << 20

	lockVersion = "2"
	// indentedLevels is how deep a definition is spread over lines.
	indentedLevels = 32
)

// Approval is a contract and the day it was approved, as in 2026-12-25.
type Approval struct {
	Approved string
	// IsVersion1 is set until the server is locked again. Its contract then has only
	// what version 1 of the lock recorded, under that version's masks.
	IsVersion1 bool
	// How the server was asked. These are no part of its contract.
	ClientCapabilities []string
	Settle             time.Duration

	Contract
}

// Lock is the approved contracts, by the name that a config gives each server.
type Lock struct {
	Servers map[string]Approval
}

// Version1Servers returns, sorted, the servers whose approvals are from version 1.
func (l Lock) Version1Servers() []string {
	names := slices.Sorted(maps.Keys(l.Servers))
	return slices.DeleteFunc(names, func(name string) bool { return !l.Servers[name].IsVersion1 })
}

// Text returns the lock file's content, which is the same for equal contracts.
//
// It does not use encoding/json. Most of a lock is the servers' own definitions,
// whose numbers must stay exact and whose indentation is bounded. That package
// would also spell some escapes differently, and so change existing locks.
func (l Lock) Text() string {
	var servers []string
	version := "1"
	if len(l.Version1Servers()) < len(l.Servers) {
		version = lockVersion
	}
	for _, name := range slices.Sorted(maps.Keys(l.Servers)) {
		servers = append(servers, jsonrpc.Quote(name)+": "+l.Servers[name].text(version))
	}
	fields := []string{
		`"version": ` + version,
		`"servers": ` + block("{", servers, "}"),
	}
	return render.SafeJSON(block("{", fields, "}")) + "\n"
}

// text puts the short fields first, where a reviewer finds them.
func (a Approval) text(fileVersion string) string {
	fields := []string{`"approved": ` + jsonrpc.Quote(a.Approved)}
	if a.IsVersion1 && fileVersion != "1" {
		fields = append(fields, `"lockVersion": 1`)
	}
	if len(a.ClientCapabilities) > 0 {
		names := jsontext.Parse(jsontext.Strings(a.ClientCapabilities))
		fields = append(fields, `"clientCapabilities": `+names.Indented(indentedLevels))
	}
	if a.Settle > 0 {
		fields = append(fields, `"settle": `+jsonrpc.Quote(a.Settle.String()))
	}
	for _, field := range jsonrpc.ParseObject(a.metadata()) {
		value := jsontext.Parse(field.Value).Indented(indentedLevels)
		fields = append(fields, jsonrpc.Quote(field.Name)+": "+value)
	}
	for _, list := range a.lists() {
		var texts []string
		for _, each := range canonicalList(list.texts, list.key) {
			texts = append(texts, definitionText(jsontext.Parse(each.text), list.key))
		}
		// An empty list of skills is kept, to tell it from a lock that is older than they are.
		if len(texts) > 0 || list.field == "skills" && list.texts != nil {
			fields = append(fields, jsonrpc.Quote(list.field)+": "+block("[", texts, "]"))
		}
	}
	return block("{", fields, "}")
}

// definitionText puts the member called key first, as a heading for the rest.
func definitionText(tree *node, key string) string {
	if tree.Get(key) == nil {
		return tree.Indented(indentedLevels)
	}
	fields := make([]string, 1, len(tree.Members()))
	for _, field := range tree.Members() {
		text := jsonrpc.Quote(field.Name) + ": " + field.Indented(indentedLevels)
		if field.Name == key {
			fields[0] = text
		} else {
			fields = append(fields, text)
		}
	}
	return block("{", fields, "}")
}

// block writes items between brackets, each on lines of its own and indented.
func block(opening string, items []string, closing string) string {
	if len(items) == 0 {
		return opening + closing
	}
	indented := strings.ReplaceAll(strings.Join(items, ",\n"), "\n", "\n  ")
	return opening + "\n  " + indented + "\n" + closing
}
