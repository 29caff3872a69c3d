// Package present prints a command's answer: listings, results and details, as
// text or JSON. It writes only to the streams it is given, and to --save's folder.
package present

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

const indent = "    "

// Options say in what form the answer is printed.
type Options struct {
	JSON    bool
	Path    string // a gjson path that picks a part of the JSON
	Names   bool   // a listing shows only names
	SaveDir string // where blocks that are not text are written, if set

	Grep  *regexp.Regexp // if set, a listing shows only what it matches
	Brief bool           // a listing has one line for each item
}

// WantsJSON reports whether the answer is JSON, or a part of it.
func (o Options) WantsJSON() bool { return o.JSON || o.Path != "" }

// Printer prints answers in one form.
type Printer struct {
	out     *render.Streams
	options Options
	// taken counts the names, such as a.png and a-2.png, that --save has found in
	// use or has used. Without it, each block would try them all again.
	taken map[string]int
}

// New returns a Printer that writes to out.
func New(out *render.Streams, options Options) *Printer {
	return &Printer{out: out, options: options, taken: map[string]int{}}
}

// Escaping says what a pipe gets of a server's control characters. A terminal
// always gets them escaped.
type Escaping int

// The values of Escaping.
const (
	Exact   Escaping = iota // for a call's result, or a resource's content
	Escaped                 // for listings and reports, which people read in logs too
)

// ServerJSON is JSON for what a server sent: --json prints its own bytes, and
// --get reads it as everything else does.
func (p *Printer) ServerJSON(result session.Result, escaping Escaping) error {
	if p.options.Path == "" {
		return p.JSON(result.Original, escaping)
	}
	return p.JSON(result.Raw, escaping)
}

// JSON prints a result for --json, or the part of it that --get names.
func (p *Printer) JSON(result string, escaping Escaping) error {
	path := p.options.Path
	if quoted := plainString(result, path); quoted != "" {
		if !p.options.JSON {
			p.quotedText(quoted, escaping)
			return nil
		}
		result = quoted
	} else if path != "" {
		found := jsontext.Get(result, path)
		if !found.Exists() {
			return noMatch(result, path)
		}
		if found.Type == gjson.String && !p.options.JSON {
			p.text(found.Str, escaping)
			return nil
		}
		result = found.Raw
	}
	if escaping == Escaped {
		result = render.SafeJSON(result)
	}
	p.out.PrintJSON(result)
	return nil
}

// plainString returns, still quoted, the string member that a path of plain names
// finds, or else "". gjson would make two copies of it to undo its escapes.
func plainString(result, path string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	if path == "" || strings.Trim(path, plain) != "" || strings.Contains("."+path+".", "..") {
		return ""
	}
	dot := strings.LastIndexByte(path, '.')
	if dot >= 0 {
		result = gjson.Get(result, path[:dot]).Raw
	}
	if value := jsonrpc.ParseObject(result).Get(path[dot+1:]); strings.HasPrefix(value, `"`) {
		return value
	}
	return ""
}

func noMatch(result, path string) error {
	missing := failure.Refused(failure.NoMatch, "--get "+path+" matches nothing")
	if strings.Contains(path, "@fromstr") {
		missing = missing.WithHint("@fromstr also finds nothing in " + jsonrpc.ErrTooDeep.Error())
	}
	var keys []string
	for _, member := range jsonrpc.ParseObject(result) {
		keys = append(keys, member.Name)
	}
	if len(keys) == 0 {
		return missing
	}
	return missing.WithHint("the result has " + strings.Join(keys, ", ") +
		"; a path looks like content.0.text, and --json shows it all")
}
