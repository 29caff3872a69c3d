package contract

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/textfile"
)

const restoreFix = "restore it from version control, or delete it and run mcpcall lock"

// ParseLock reads the text of the lock at path. Its errors are *textfile.Error.
func ParseLock(path, text string) (Lock, error) {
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
	isVersion1 bool // of the server that is being read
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
	isVersion1 := jsontext.Equal(version.Raw, "1")
	switch {
	case version.Type == gjson.Number && jsontext.CompareNumbers(version.Raw, lockVersion) > 0:
		const newer = "the lock is version %s, newer than the version %s that this mcpcall reads"
		r.refuse(version, fmt.Sprintf(newer, brief(version.Raw), lockVersion), "upgrade mcpcall")
	case !isVersion1 && !jsontext.Equal(version.Raw, lockVersion) || !root.Get("servers").Exists():
		const fix = "name a file that mcpcall lock wrote; a client's config goes with --config"
		r.refuse(root, `not an mcpcall lock, which has a "version" number and "servers"`, fix)
	}
	lock := Lock{Servers: map[string]Approval{}}
	r.fields(root, "the file", func(name string, value gjson.Result) bool {
		if name == "servers" {
			r.fields(value, `"servers"`, func(server string, entry gjson.Result) bool {
				r.isVersion1 = isVersion1 || jsontext.Equal(entry.Get("lockVersion").Raw, "1")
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
	a := Approval{IsVersion1: r.isVersion1}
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
		case r.isVersion1:
			return name == "lockVersion"
		case name == "skills":
			a.Skills = []string{}
			for _, each := range r.array(name, value) {
				a.Skills = append(a.Skills, each.Raw)
			}
		case name == "packages":
			a.Packages = r.stringMap(name, value)
		case name == "capabilities":
			a.Capabilities = value.Raw
		case name == "clientCapabilities":
			a.ClientCapabilities = r.strings(name, value)
		case name == "settle":
			a.Settle = r.settle(value)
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
			*lists[name] = r.strings(name, value)
		case name == "digests" && !r.isVersion1:
			l.Digests = r.stringMap(name, value)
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

func (r *lockReader) strings(name string, array gjson.Result) []string {
	var texts []string
	for _, each := range r.array(name, array) {
		texts = append(texts, r.string(name, each))
	}
	return texts
}

func (r *lockReader) stringMap(name string, object gjson.Result) map[string]string {
	texts := map[string]string{}
	r.fields(object, quoted(name), func(key string, value gjson.Result) bool {
		texts[key] = r.string(name, value)
		return true
	})
	return texts
}

func (r *lockReader) settle(value gjson.Result) time.Duration {
	wait, err := time.ParseDuration(r.string("settle", value))
	if err != nil || wait <= 0 {
		r.damaged(value, `"settle" is not a time such as "1s"`)
	}
	return wait
}

func (r *lockReader) array(name string, value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		r.damaged(value, "%q is not an array", name)
	}
	return value.Array()
}
