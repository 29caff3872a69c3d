package contract

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

const (
	// MaxLockSize is the most bytes that ReadLock accepts. Write no more.
	MaxLockSize = 128 << 20

	lockVersion = "1"
	// indentedLevels is how deep a definition is spread over lines.
	indentedLevels = 32

	restoreFix = "restore it from version control, or delete it and run mcpcall lock"
)

// Approval is a contract and the day it was approved, as in 2026-12-25.
type Approval struct {
	Approved string
	Contract
}

// Lock is the approved contracts, by the name that a config gives each server.
type Lock struct {
	Servers map[string]Approval
}

// Text returns the lock file's content, which is the same for equal contracts.
//
// It does not use encoding/json. Most of a lock is the servers' own definitions,
// whose numbers must stay exact and whose indentation is bounded. That package
// would also spell some escapes differently, and so change existing locks.
func (l Lock) Text() string {
	var servers []string
	for _, name := range slices.Sorted(maps.Keys(l.Servers)) {
		servers = append(servers, jsonrpc.Quote(name)+": "+l.Servers[name].text())
	}
	fields := []string{
		`"version": ` + lockVersion,
		`"servers": ` + block("{", servers, "}"),
	}
	return render.SafeJSON(block("{", fields, "}")) + "\n"
}

// text puts the short fields first, where a reviewer finds them.
func (a Approval) text() string {
	fields := []string{`"approved": ` + jsonrpc.Quote(a.Approved)}
	for _, field := range jsonrpc.ParseObject(a.metadata()) {
		value := jsontext.Parse(field.Value).Indented(indentedLevels)
		fields = append(fields, jsonrpc.Quote(field.Name)+": "+value)
	}
	for _, list := range a.lists() {
		var texts []string
		for _, each := range canonicalList(list.texts, list.key) {
			texts = append(texts, definitionText(jsontext.Parse(each.text), list.key))
		}
		if len(texts) > 0 {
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

// ReadLock reads a lock file. Its errors are *textfile.Error, and match
// fs.ErrNotExist where there is no such file.
func ReadLock(path string) (Lock, error) {
	text, err := textfile.Read(path, MaxLockSize)
	if err != nil {
		return Lock{}, err
	}
	lock, fileErr := parseLock(path, textfile.UnixLines(text))
	if fileErr != nil {
		return Lock{}, fileErr
	}
	return lock, nil
}

func parseLock(path, text string) (Lock, *textfile.Error) {
	if fileErr := textfile.CheckJSON(path, text); fileErr != nil {
		if at := strings.Index("\n"+text, "\n<<<<<<<"); at >= 0 {
			fileErr.Line, _ = textfile.Position(text, at)
			fileErr.Column = 0
			fileErr.Cause = "the lock has merge conflict markers"
			fileErr.Fix = "keep either side of the conflict, then run mcpcall lock"
		} else {
			fileErr.Fix = restoreFix
		}
		return Lock{}, fileErr
	}
	r := lockReader{path: path, text: text}
	lock := r.lock(gjson.Parse(text))
	return lock, r.err
}

// lockReader refuses all that it does not know, since writing the lock again
// would drop it. It remembers its first error.
type lockReader struct {
	path, text string
	err        *textfile.Error
}

func (r *lockReader) refuse(at gjson.Result, cause, fix string) {
	if r.err == nil {
		line, _ := textfile.Position(r.text, at.Index)
		r.err = &textfile.Error{File: r.path, Line: line, Cause: cause, Fix: fix}
	}
}

func (r *lockReader) damaged(at gjson.Result, format string, details ...any) {
	r.refuse(at, "the lock is damaged: "+fmt.Sprintf(format, details...), restoreFix)
}

func (r *lockReader) lock(root gjson.Result) Lock {
	version := root.Get("version")
	switch {
	case version.Type == gjson.Number && jsontext.CompareNumbers(version.Raw, lockVersion) > 0:
		const newer = "the lock is version %s, newer than the version %s that this mcpcall reads"
		r.refuse(version, fmt.Sprintf(newer, brief(version.Raw), lockVersion), "upgrade mcpcall")
	case !jsontext.Equal(version.Raw, lockVersion) || !root.Get("servers").Exists():
		const fix = "name a file that mcpcall lock wrote; a client's config goes with --config"
		r.refuse(root, `not an mcpcall lock, which has "version": 1 and "servers"`, fix)
	}
	lock := Lock{Servers: map[string]Approval{}}
	r.fields(root, "the file", func(name string, value gjson.Result) bool {
		if name == "servers" {
			r.fields(value, `"servers"`, func(server string, entry gjson.Result) bool {
				lock.Servers[server] = r.approval("server "+quoted(server), entry)
				return true
			})
		}
		return name == "servers" || name == "version"
	})
	return lock
}

// fieldReader reads one member of an object, and reports whether it knows the name.
type fieldReader func(name string, value gjson.Result) (known bool)

// fields calls read for each member of object, and refuses unknown and repeated ones.
func (r *lockReader) fields(object gjson.Result, what string, read fieldReader) {
	if !object.IsObject() {
		r.damaged(object, "%s is not an object", what)
	}
	seen := map[string]bool{}
	object.ForEach(func(name, value gjson.Result) bool {
		switch {
		case r.err != nil:
		case seen[name.Str]:
			r.damaged(value, "%s has %s twice", what, quoted(name.Str))
		case !read(name.Str, value):
			r.damaged(value, "%s has the unknown field %s", what, quoted(name.Str))
		}
		seen[name.Str] = true
		return r.err == nil
	})
}

func (r *lockReader) approval(what string, entry gjson.Result) Approval {
	var a Approval
	texts := map[string]*string{
		"approved":     &a.Approved,
		"name":         &a.Name,
		"version":      &a.Version,
		"revision":     &a.Revision,
		"instructions": &a.Instructions,
	}
	lists := map[string]*[]string{
		"tools":             &a.Tools,
		"prompts":           &a.Prompts,
		"resourceTemplates": &a.ResourceTemplates,
	}
	r.fields(entry, what, func(name string, value gjson.Result) bool {
		switch {
		case texts[name] != nil:
			*texts[name] = r.string(name, value)
		case lists[name] != nil:
			for _, each := range r.array(name, value) {
				*lists[name] = append(*lists[name], each.Raw)
			}
		case name == "launch":
			a.Launch = r.launch(value)
		default:
			return false
		}
		return true
	})
	if _, err := time.Parse(time.DateOnly, a.Approved); err != nil {
		r.damaged(entry, `%s needs "approved", a date such as 2026-12-25`, what)
	}
	return a
}

func (r *lockReader) launch(object gjson.Result) Launch {
	var l Launch
	texts := map[string]*string{
		"transport": &l.Transport,
		"url":       &l.URL,
		"cwd":       &l.Dir,
		"envFile":   &l.EnvFile,
	}
	lists := map[string]*[]string{"command": &l.Command, "env": &l.Env, "headers": &l.Headers}
	r.fields(object, `"launch"`, func(name string, value gjson.Result) bool {
		switch {
		case texts[name] != nil:
			*texts[name] = r.string(name, value)
		case lists[name] != nil:
			for _, each := range r.array(name, value) {
				*lists[name] = append(*lists[name], r.string(name, each))
			}
		default:
			return false
		}
		return true
	})
	return l
}

func (r *lockReader) string(name string, value gjson.Result) string {
	if value.Type != gjson.String {
		r.damaged(value, "%q holds something other than a string", name)
	}
	return jsontext.Parse(value.Raw).Str()
}

func (r *lockReader) array(name string, value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		r.damaged(value, "%q is not an array", name)
	}
	return value.Array()
}
