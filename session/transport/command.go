package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Command says how to start a stdio server.
type Command struct {
	Name       string // a path, taken from Dir, or a name to find in Env's PATH
	Args       []string
	Env        []string // nil inherits everything; of two entries for a name the last counts
	Dir        string
	MaxMessage int // in bytes; 0 means DefaultMaxMessage
}

// StartError reports a command that could not be started. Err is
// exec.ErrNotFound where there is no such program.
type StartError struct {
	Name string
	Err  error
}

func (e *StartError) Error() string {
	if errors.Is(e.Err, exec.ErrNotFound) {
		return fmt.Sprintf("cannot start %s: command not found", e.Name)
	}
	return fmt.Sprintf("cannot start %s: %v", e.Name, e.Err)
}

func (e *StartError) Unwrap() error { return e.Err }

const onWindows = runtime.GOOS == "windows"

// resolve returns the absolute path of the program. exec.LookPath will not do:
// it reads our PATH and working directory, not the child's.
func (c Command) resolve() (string, error) {
	if c.Dir != "" {
		if _, err := os.Stat(c.Dir); err != nil {
			return "", fmt.Errorf("its working directory: %w", err)
		}
	}
	folders := filepath.SplitList(c.getenv("PATH"))
	if filepath.Base(c.Name) != c.Name {
		folders = []string{""}
	}
	var extensions []string
	if onWindows {
		extensions = windowsExtensions(c.getenv("PATHEXT"))
	}
	return findProgram(c.Name, c.Dir, folders, extensions)
}

// findProgram looks for name in folders, which may be relative to dir. Where
// there are extensions, as on Windows, only a file with one of them is a program.
func findProgram(name, dir string, folders, extensions []string) (string, error) {
	candidates := []string{name}
	if len(extensions) > 0 && !slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) {
		candidates = nil
		for _, extension := range extensions {
			candidates = append(candidates, name+extension)
		}
		candidates = append(candidates, name) // no program, but not missing either
	}
	notFound := exec.ErrNotFound
	for _, folder := range folders {
		for _, candidate := range candidates {
			path := filepath.Join(folder, candidate)
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			info, err := os.Stat(path)
			switch {
			case err != nil || info.IsDir():
			case len(extensions) > 0 && !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
				notFound = syscall.ENOEXEC
			case len(extensions) > 0 || info.Mode()&0o111 != 0:
				return filepath.Abs(path)
			default:
				notFound = fs.ErrPermission
			}
		}
	}
	return "", notFound
}

func windowsExtensions(pathExt string) []string {
	if pathExt == "" {
		pathExt = ".com;.exe;.bat;.cmd"
	}
	return strings.FieldsFunc(strings.ToLower(pathExt), func(r rune) bool { return r == ';' })
}

// batchCommandLine returns the command line on which cmd.exe runs a .cmd or
// .bat file with args as plain text: nothing in them is expanded or executed.
func batchCommandLine(script string, args []string) (string, error) {
	// cmd.exe has no escape for %. Following it with an empty slice of a
	// variable keeps it from pairing with the next one.
	escaper := strings.NewReplacer(`%`, `%%cd:~,%`)
	var line strings.Builder
	line.WriteString(`cmd.exe /e:on /v:off /d /s /c "`)
	for i, word := range append([]string{script}, args...) {
		if strings.ContainsAny(word, "\r\n\x00") {
			return "", errors.New("cmd.exe cannot pass an argument with a line break")
		}
		if i > 0 {
			line.WriteByte(' ')
		}
		line.WriteByte('"')
		// Backslashes count double before a quote, the closing one too.
		for j, part := range strings.Split(escaper.Replace(word), `"`) {
			if j > 0 {
				line.WriteString(`""`)
			}
			trailingBackslashes := part[len(strings.TrimRight(part, `\`)):]
			line.WriteString(part + trailingBackslashes)
		}
		line.WriteByte('"')
	}
	return line.String() + `"`, nil
}

// environment returns Env with one entry for each name.
func (c Command) environment() []string {
	return (&exec.Cmd{Env: c.Env, Dir: c.Dir}).Environ()
}

// getenv returns the child's value of a variable, or else ours.
func (c Command) getenv(name string) string {
	for _, entry := range slices.Backward(c.Env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || onWindows && strings.EqualFold(key, name) {
			return value
		}
	}
	return os.Getenv(name)
}

func (c Command) program() string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(c.Name)), ".exe")
}

func (c Command) runsContainer() bool {
	return (c.program() == "docker" || c.program() == "podman") && slices.Contains(c.Args, "run")
}
