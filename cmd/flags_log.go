package cmd

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/textfile"
)

// logFlags are the flags of the commands that write a call log.
type logFlags struct {
	path   string
	args   bool
	errors bool
}

const logHeading = "Call log"

func (f *logFlags) add(command *cobra.Command) {
	addFlags(command, logHeading, func(set *pflag.FlagSet) {
		set.StringVar(&f.path, "log", "", "append a record of each request to `FILE`, for mcpcall stats")
		set.BoolVar(&f.args, "log-args", false, "also log arguments, with secret-looking ones masked")
		set.BoolVar(&f.errors, "log-errors", false, "also log each error's first line, masked likewise, for stats to group")
	})
}

// options refuses a log that would be appended to a file that mcpcall reads.
func (f *logFlags) options(set *pflag.FlagSet) (connect.LogOptions, error) {
	if f.path == "" && f.args {
		return connect.LogOptions{}, failure.Usagef("--log-args needs --log")
	}
	if f.path == "" && f.errors {
		return connect.LogOptions{}, failure.Usagef("--log-errors needs --log")
	}
	if f.path == "" {
		return connect.LogOptions{}, nil
	}
	if f.path == "-" {
		return connect.LogOptions{}, dashError("log")
	}
	stores := []string{
		lock.DefaultPath,
		filepath.Join(filepath.Dir(f.path), lock.DefaultPath),
		string(connect.TokenStore()),
	}
	inputs := slices.Concat(stores, lookup.Paths(nil).All(), inputFiles(set))
	return connect.LogOptions{Path: f.path, Args: f.args, Errors: f.errors}, f.refuseInputs(inputs)
}

func (f *logFlags) refuseInputs(inputs []string) error {
	for _, input := range inputs {
		if f.path != "" && input != "" && textfile.IsSame(f.path, input) {
			return failure.Usagef("--log would write into %s", input).
				WithHint("give the log a file of its own, such as calls.jsonl")
		}
	}
	return nil
}

// namedFiles returns the files that the entries read, such as an envFile.
func namedFiles(resolver *connect.Resolver, entries ...config.Entry) []string {
	var files []string
	for _, entry := range entries {
		files = append(files, entry.NamedFiles(resolver.Overrides().Inputs)...)
	}
	return files
}

// inputFiles returns the files that a command line names for reading.
func inputFiles(set *pflag.FlagSet) []string {
	var files []string
	set.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		switch flag.Name {
		case "lock", "steps", "config", "env-file", "ca-file", "client-key", "cert", "key", "jwt-bearer", "id-token":
			files = append(files, values...)
		case "args", "arg", "answer":
			for _, value := range values {
				if before, file, _ := strings.Cut(value, "@"); before == "" || strings.HasSuffix(before, "=") {
					files = append(files, file)
				}
			}
		}
	})
	if set.Name() == "run" {
		operands := set.Args()
		if dash := set.ArgsLenAtDash(); dash >= 0 {
			operands = operands[:dash]
		}
		files = append(files, operands...)
	}
	return files
}
