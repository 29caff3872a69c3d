package cmd

import (
	"os"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/textfile"
)

// argumentFlags give the arguments of a request.
type argumentFlags struct {
	object string
	pairs  []string
}

func (f *argumentFlags) define(set *pflag.FlagSet) {
	set.StringVar(&f.object, "args", arguments.None, "the arguments as a `JSON` object, or @FILE, or - for stdin")
	set.StringArrayVar(&f.pairs, "arg", nil,
		"one argument: `KEY=VALUE` typed from the schema, KEY:=JSON, KEY=@FILE or KEY=@- (repeatable)")
}

func givesArguments(set *pflag.FlagSet) bool { return set.Changed("args") || set.Changed("arg") }

// outputFlags say in what form the answer is printed. --json is kept in the app.
type outputFlags struct {
	path    jsonPath
	names   bool
	saveDir string
	grep    pattern
	brief   bool
}

// pattern is a flag that takes a regular expression, and ignores case.
type pattern struct{ compiled *regexp.Regexp }

func (p *pattern) String() string { return "" }
func (p *pattern) Type() string   { return "string" }

func (p *pattern) Set(text string) error {
	// Compiled as typed first, so that an error quotes only that.
	_, err := regexp.Compile(text)
	if err == nil {
		p.compiled, err = regexp.Compile("(?i)" + text)
	}
	return err
}

// outputExtras are the output flags that only some commands have.
type outputExtras int

const (
	withNames outputExtras = 1 << iota
	withSave
	withGrep
	withBrief
)

const outputHeading = "Output"

func (f *outputFlags) add(command *cobra.Command, a *app, extras outputExtras) {
	addFlags(command, outputHeading, func(set *pflag.FlagSet) {
		set.BoolVar(&a.json, "json", false, "print the result as JSON")
		set.Var(&f.path, "get", "print what a gjson `PATH` finds in that JSON; strings print bare")
		if extras&withNames != 0 {
			set.BoolVar(&f.names, "names", false, "list names only, one a line")
		}
		if extras&withBrief != 0 {
			set.BoolVar(&f.brief, "brief", false, "list one line for each: its name and first sentence")
		}
		if extras&withGrep != 0 {
			set.Var(&f.grep, "grep", "show only those whose name or description matches `REGEXP`, in any case")
		}
		if extras&withSave != 0 {
			set.StringVar(&f.saveDir, "save", "",
				"write images, audio and blobs to files in `DIR`, and print their paths")
		}
	})
}

func (f *outputFlags) options(a *app) present.Options {
	return present.Options{
		JSON:    a.json,
		Path:    string(f.path),
		Names:   f.names,
		SaveDir: f.saveDir,
		Grep:    f.grep.compiled,
		Brief:   f.brief,
	}
}

// prepareOutput checks the output flags before any request, so that no result is
// lost to a mistake in them. subject is what makes the command fetch one thing
// and not list, such as "--tool".
func prepareOutput(output present.Options, hasSubject bool, subject string) error {
	switch {
	case output.Names && output.WantsJSON():
		return failure.Usagef("--names cannot go with --json or --get")
	case output.Names && hasSubject:
		return failure.Usagef("--names is for listings, so it cannot go with %s", subject)
	case output.Brief && hasSubject:
		return failure.Usagef("--brief is for listings, so it cannot go with %s", subject)
	case output.Grep != nil && hasSubject:
		return failure.Usagef("--grep is for listings, so it cannot go with %s", subject)
	case output.SaveDir != "" && !hasSubject:
		return failure.Usagef("--save needs %s", subject)
	case output.SaveDir != "":
		if err := os.MkdirAll(output.SaveDir, 0o777); err != nil {
			return textfile.SystemError("--save "+output.SaveDir, err)
		}
	}
	return nil
}
