package cmd

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

// outputOptions say in what form the answer is printed.
type outputOptions struct {
	json    *bool
	path    string
	names   bool
	saveDir string
}

// outputExtras are the output flags that only some commands have.
type outputExtras int

const (
	withNames outputExtras = 1 << iota
	withSave
)

func (a *app) registerOutput(command *cobra.Command, o *outputOptions, extras outputExtras) {
	o.json = &a.json
	flagGroup(command, "Output", func(flags *pflag.FlagSet) {
		flags.BoolVar(o.json, "json", false, "print the result as JSON")
		flags.Var((*jsonPath)(&o.path), "get", "print what a gjson `PATH` finds in that JSON; strings print bare")
		if extras&withNames != 0 {
			flags.BoolVar(&o.names, "names", false, "list names only, one a line")
		}
		if extras&withSave != 0 {
			flags.StringVar(&o.saveDir, "save", "", "write images, audio and blobs to files in `DIR`, and print their paths")
		}
	})
}

// prepareFor checks the options before any request, so that no result is lost
// to a mistake in them. A command that has its subject fetches; else it lists.
func (o outputOptions) prepareFor(hasSubject bool, subject string) error {
	switch {
	case o.names && o.wantsJSON():
		return usagef("--names cannot go with --json or --get")
	case o.names && hasSubject:
		return usagef("--names is for listings, so it cannot go with %s", subject)
	case o.saveDir != "" && !hasSubject:
		return usagef("--save needs %s", subject)
	case o.saveDir != "":
		if err := os.MkdirAll(o.saveDir, 0o777); err != nil {
			return textfile.SystemError("--save "+o.saveDir, err)
		}
	}
	return nil
}

func (o outputOptions) wantsJSON() bool { return *o.json || o.path != "" }

// fidelity says whether a pipe gets a server's text exactly.
type fidelity bool

const (
	exact   fidelity = true  // a call's result, or a resource's content
	escaped fidelity = false // listings and reports, which people read in logs too
)

// printJSON prints a result for --json or --get.
func (a *app) printJSON(result string, options outputOptions, piped fidelity) error {
	if quoted := plainString(result, options.path); quoted != "" && !*options.json {
		a.printQuoted(quoted, piped)
		return nil
	} else if quoted != "" {
		result = quoted
	} else if options.path != "" {
		found := jsontext.Get(result, options.path)
		if !found.Exists() {
			return noMatch(result, options.path)
		}
		if found.Type == gjson.String && !*options.json {
			a.printText(found.Str, piped)
			return nil
		}
		result = found.Raw
	}
	if piped == escaped {
		result = render.SafeJSON(result)
	}
	a.PrintJSON(result)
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
	members := jsonrpc.ParseObject(result)
	slices.Reverse(members) // of several with one name, gjson takes the first
	if value := members.Get(path[dot+1:]); strings.HasPrefix(value, `"`) {
		return value
	}
	return ""
}

func noMatch(result, path string) error {
	var keys []string
	for _, member := range jsonrpc.ParseObject(result) {
		keys = append(keys, member.Name)
	}
	missing := &failure{exit: exitRefused, kind: "no-match", message: "--get " + path + " matches nothing"}
	if strings.Contains(path, "@fromstr") {
		missing.hints = []string{"@fromstr also finds nothing in " + jsonrpc.ErrTooDeep.Error()}
	}
	if len(keys) == 0 {
		return missing
	}
	return withHint(missing, "the result has "+strings.Join(keys, ", ")+"; a path looks like content.0.text, and --json shows it all")
}

// printText prints a server's text so that it ends in a newline.
func (a *app) printText(text string, piped fidelity) {
	if a.Terminal || piped == escaped {
		if trimmed := strings.TrimSpace(text); a.Terminal && strings.IndexAny(trimmed, "{[") == 0 && jsonrpc.Validate(trimmed) == nil {
			a.PrintJSON(trimmed)
			return
		}
		text = render.Text(text)
	}
	a.Print(text)
	if !strings.HasSuffix(text, "\n") {
		a.Println()
	}
}
