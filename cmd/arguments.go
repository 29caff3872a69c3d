package cmd

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

const noArguments = "{}"

type argumentOptions struct {
	object string
	pairs  []string
}

func (o *argumentOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.object, "args", noArguments, "the arguments as a `JSON` object, or @FILE, or - for stdin")
	flags.StringArrayVar(&o.pairs, "arg", nil, "one argument: `KEY=VALUE` typed from the schema, KEY:=JSON or KEY=@FILE (repeatable)")
}

// arguments are read and checked before any server is started.
type arguments struct {
	object      string
	assignments assignments
}

// assignment is what was given for one key of --arg.
type assignment struct {
	key     string
	literal string   // JSON, from KEY:=JSON
	texts   []string // otherwise; several make an array, if the schema has one
}

type assignments []assignment

func (a *app) readArguments(ctx context.Context, options argumentOptions, limit byteSize) (arguments, error) {
	object, err := a.readObject(ctx, options.object, int(limit))
	if err != nil {
		return arguments{}, err
	}
	a.secrets.AddJSON(object)
	assigned, err := a.readAssignments("--arg", options.pairs, int(limit))
	return arguments{object, assigned}, err
}

// readObject returns the value of --args without its white space.
func (a *app) readObject(ctx context.Context, value string, limit int) (string, error) {
	name := "--args"
	var text string
	var err error
	if path, isFile := strings.CutPrefix(value, "@"); value == "-" || value == "@-" {
		name = "stdin"
		text, err = interruptibly(ctx, func() (string, error) { return textfile.ReadFrom(name, a.In, limit) })
	} else if isFile {
		name = path
		text, err = textfile.Read(path, limit)
	} else {
		text, err = textfile.Decode(name, []byte(value))
	}
	if err != nil {
		return "", err
	}
	if fault := textfile.CheckJSON(name, text); fault != nil {
		if name == "--args" {
			fault.Fix = shellFix(value, fault)
		}
		return "", fault
	}
	if text = jsontext.Compact(text); text[0] != '{' {
		fix := `wrap it under the parameter's name, as in {"name":...}`
		if strings.HasPrefix(text, `"{`) {
			fix = "it is encoded twice; leave out the outer quotes and the backslashes"
		}
		return "", &textfile.Error{File: name, Cause: "valid JSON, but not an object", Fix: fix}
	}
	return text, nil
}

// shellFix knows the ways in which JSON goes wrong on a command line.
func shellFix(value string, fault *textfile.Error) string {
	const otherWays = "or use --arg KEY=VALUE or --args @FILE, which need no quotes"
	info, statErr := os.Stat(value)
	switch {
	case strings.TrimSpace(value) == "":
		return "a shell variable may be unset; for no arguments, leave --args out"
	case statErr == nil && !info.IsDir():
		return "to read that file, write --args @" + value
	case strings.HasPrefix(value, "'{"):
		return "this shell passed the single quotes on, as cmd.exe does; write \"{\\\"name\\\":1}\", " + otherWays
	case !strings.HasPrefix(value, "{") && strings.Contains(value, "="):
		return "KEY=VALUE goes with --arg; --args takes a JSON object"
	case fault.Cause == textfile.CauseBareWord && !strings.Contains(value, `"`):
		return `the shell may have eaten the double quotes; write --args '{"name":"value"}', ` + otherWays
	}
	return fault.Fix
}

// readAssignments reads KEY=VALUE, KEY:=JSON and KEY=@FILE.
func (a *app) readAssignments(flag string, pairs []string, limit int) (assignments, error) {
	var all assignments
	for _, pair := range pairs {
		key, value, assigns := strings.Cut(pair, "=")
		key, isLiteral := strings.CutSuffix(key, ":")
		if strings.HasPrefix(pair, "{") && flag == "--arg" {
			return nil, withHint(usagef("--arg takes one KEY=VALUE"), "a JSON object goes with --args")
		}
		if !assigns || key == "" || !utf8.ValidString(pair) {
			return nil, usagef("%s takes KEY=VALUE, KEY:=JSON or KEY=@FILE, in UTF-8", flag)
		}
		if path, isFile := strings.CutPrefix(value, "@"); isFile {
			var err error
			if value, err = textfile.Read(path, limit); errors.Is(err, os.ErrNotExist) {
				return nil, withHint(err, "@ reads a file; for text that starts with @, write "+flag+" '"+key+`:="@..."'`)
			} else if err != nil {
				return nil, err
			}
		}
		i := slices.IndexFunc(all, func(earlier assignment) bool { return earlier.key == key })
		if i < 0 {
			i, all = len(all), append(all, assignment{key: key})
		}
		if !isLiteral {
			a.secrets.AddJSON(jsonrpc.Quote(key) + ":" + jsonrpc.Quote(value))
			all[i] = assignment{key: key, texts: append(all[i].texts, value)}
		} else if fault := textfile.CheckJSON(flag+" "+key, value); fault != nil {
			return nil, fault
		} else {
			a.secrets.AddJSON(jsonrpc.Quote(key) + ":" + value)
			all[i] = assignment{key: key, literal: jsontext.Compact(value)}
		}
	}
	return all, nil
}

// json returns the value, typed by its schema.
func (s assignment) json(property schema.Schema) (string, error) {
	if s.literal != "" {
		return s.literal, nil
	}
	return property.Coerce(s.texts...)
}

func (s arguments) needsSchema() bool {
	return slices.ContainsFunc(s.assignments, func(each assignment) bool { return each.literal == "" })
}

// json returns the arguments as one object, in which --arg wins over --args.
func (s arguments) json(parameters schema.Schema) (string, error) {
	if len(s.assignments) == 0 {
		return s.object, nil
	}
	object := jsonrpc.ParseObject(s.object)
	for _, each := range s.assignments {
		value, err := each.json(parameters.Property(each.key))
		if err != nil {
			return "", withHint(usagef("--arg %s: %v", each.key, err), "to send any JSON value as it is, write --arg "+each.key+":=JSON")
		}
		object.Set(each.key, value)
	}
	return object.String(), nil
}

// readUntypedArguments is for requests without a schema, where KEY=VALUE is a string.
func (a *app) readUntypedArguments(ctx context.Context, options argumentOptions, limit byteSize) (string, error) {
	given, err := a.readArguments(ctx, options, limit)
	if err != nil {
		return "", err
	}
	return given.json(schema.Schema{})
}
