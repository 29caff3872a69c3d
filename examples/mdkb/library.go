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
	return library{
		files:   root.FS(),
		folders: []string{absolute, resolved},
		close:   func() { _ = root.Close() },
	}, nil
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
	extension := strings.ToLower(filepath.Ext(path))
	isMarkdown := extension == ".md" || extension == ".markdown"
	if isHidden(path) || !isMarkdown {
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
		inside, err := filepath.Rel(folder, path)
		if err == nil && filepath.IsAbs(path) && filepath.IsLocal(inside) {
			path = inside
		}
	}
	found, err := l.read(filepath.ToSlash(path))
	var failed failure
	switch {
	case !filepath.IsLocal(path) || leavesRoot(err):
		failed.Code = "PATH_OUTSIDE_ROOT"
		failed.Message = fmt.Sprintf("%q leads outside the knowledge base.", label(asked))
	case err == nil:
		return found, nil
	case errors.Is(err, errTooLarge):
		failed.Code = "FILE_TOO_LARGE"
		failed.Message = fmt.Sprintf("%q is %v.", label(asked), errTooLarge)
	case errors.Is(err, fs.ErrPermission):
		failed.Code = "FILE_UNREADABLE"
		failed.Message = fmt.Sprintf("The server has no permission to read %q.", label(asked))
	default:
		failed.Code = "FILE_NOT_FOUND"
		failed.Message = fmt.Sprintf("There is no note %q.", label(asked))
	}
	others := slices.DeleteFunc(l.paths(), func(other string) bool { return other == filepath.ToSlash(path) })
	failed.Guidance = "Call again with another path from list_markdown_files. Notes: " + choices(others)
	return note{}, &failed
}

// leavesRoot goes by the wording, because package os does not export this error.
func leavesRoot(err error) bool {
	return err != nil && strings.HasSuffix(err.Error(), "path escapes from parent")
}
