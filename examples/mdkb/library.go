package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxNoteBytes = 4 << 20

//go:embed notes
var samples embed.FS

// library is a tree of notes. Nothing is cached, so edits show at once.
type library struct {
	files   fs.FS
	folders []string // the root's absolute path, as given and with symlinks resolved
	close   func()
}

// openLibrary opens folder, or the sample notes if folder is empty.
func openLibrary(folder string) (library, error) {
	if folder == "" {
		files, err := fs.Sub(samples, "notes")
		return library{files: files, close: func() {}}, err
	}
	// os.Root refuses to leave the folder, even by a symlink swapped in mid-call.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return library{}, fmt.Errorf("KB_ROOT must be a readable folder, or unset for the sample notes: %w", err)
	}
	// These only help to recognise absolute paths, so a failure costs no safety.
	absolute, _ := filepath.Abs(folder)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return library{root.FS(), []string{absolute, resolved}, func() { _ = root.Close() }}, nil
}

// paths returns every note's path, sorted.
func (l library) paths() []string {
	var paths []string
	// One unreadable folder must not hide the rest, so errors are passed over.
	_ = fs.WalkDir(l.files, ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && path != "." && isHidden(path) {
			return fs.SkipDir
		}
		if _, err := l.stat(path); err == nil {
			paths = append(paths, path)
		}
		return nil
	})
	slices.Sort(paths)
	return paths
}

func isHidden(path string) bool { return strings.Contains("/"+path, "/.") }

// stat fails for whatever is not a note, such as a pipe that would block a read.
func (l library) stat(path string) (fs.FileInfo, error) {
	if extension := strings.ToLower(filepath.Ext(path)); isHidden(path) || extension != ".md" && extension != ".markdown" {
		return nil, fs.ErrNotExist
	}
	info, err := fs.Stat(l.files, path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return info, err
}

var errTooLarge = fmt.Errorf("larger than %d MiB", maxNoteBytes>>20)

func (l library) read(path string) (note, error) {
	info, err := l.stat(path)
	if err != nil {
		return note{}, err
	}
	if info.Size() > maxNoteBytes {
		return note{}, errTooLarge
	}
	text, err := fs.ReadFile(l.files, path)
	if err != nil {
		return note{}, err
	}
	return parseNote(path, string(text)), nil
}

// find reads the note that an agent asked for, or explains why it cannot.
func (l library) find(asked string) (note, *failure) {
	path := filepath.Clean(asked)
	for _, folder := range l.folders {
		if inside, err := filepath.Rel(folder, path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(inside) {
			path = inside
		}
	}
	found, err := l.read(filepath.ToSlash(path))
	code, problem := "FILE_NOT_FOUND", "There is no note %q."
	switch {
	case !filepath.IsLocal(path) || leavesRoot(err):
		code, problem = "PATH_OUTSIDE_ROOT", "%q leads outside the knowledge base."
	case err == nil:
		return found, nil
	case errors.Is(err, errTooLarge):
		code, problem = "FILE_TOO_LARGE", "%q is "+errTooLarge.Error()+"."
	case errors.Is(err, fs.ErrPermission):
		code, problem = "FILE_UNREADABLE", "The server has no permission to read %q."
	}
	others := slices.DeleteFunc(l.paths(), func(other string) bool { return other == filepath.ToSlash(path) })
	return note{}, &failure{code, fmt.Sprintf(problem, label(asked)), "Call again with another path from list_markdown_files. Notes: " + choices(others)}
}

// leavesRoot goes by the wording, because package os does not export this error.
func leavesRoot(err error) bool {
	return err != nil && strings.HasSuffix(err.Error(), "path escapes from parent")
}
