package lock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/textfile"
)

// DefaultPath is the lock of a project.
const DefaultPath = "mcp.lock.json"

// Read returns an empty lock, and found false, where there is no file.
func Read(path string) (lock contract.Lock, found bool, err error) {
	readFile := textfile.Read
	if path == DefaultPath { // it may have come with a stranger's project
		readFile = textfile.ReadRegular
	}
	text, err := readFile(path, contract.MaxLockSize)
	if err == nil {
		lock, err = contract.ParseLock(path, text)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return lock, err == nil, err
	}
	if target, linkErr := os.Readlink(path); linkErr == nil {
		return contract.Lock{}, false, &textfile.Error{
			File:  path,
			Cause: "it is a link to " + target + ", which does not exist",
			Fix:   "restore that file, or remove the link",
		}
	}
	return contract.Lock{}, false, nil
}

// MissingError is the failure for a lock that was named, and does not exist.
func MissingError(path string) error {
	return failure.Explain(textfile.SystemError(path, fs.ErrNotExist)).
		WithHint("write it with: mcpcall lock --lock " + path)
}

// update changes the lock as it is now, since another mcpcall may have written it
// while the servers were asked.
func update(ctx context.Context, path string, approved map[string]contract.Approval, removed []string) error {
	release, err := textfile.Exclusive(ctx, path)
	if err != nil {
		return err
	}
	defer release()
	current, _, err := Read(path)
	if err != nil {
		return err
	}
	lock := contract.Lock{Servers: map[string]contract.Approval{}}
	maps.Copy(lock.Servers, current.Servers)
	maps.Copy(lock.Servers, approved)
	for _, name := range removed {
		delete(lock.Servers, name)
	}
	text := lock.Text()
	if len(text) > contract.MaxLockSize {
		return &textfile.Error{
			File:  path,
			Cause: fmt.Sprintf("not written: it would pass the limit of %d MiB", contract.MaxLockSize>>20),
			Fix:   "give the largest servers a lock each, with --server NAME --lock FILE",
		}
	}
	return textfile.Replace(path, text, 0o666)
}

// Unconfigured returns, sorted, the servers that a lock has and the project lacks.
// It returns none where only a part of the project is selected.
func Unconfigured(lock contract.Lock, selection lookup.Selection) []string {
	if !selection.IsWholeProject() {
		return nil
	}
	configured := map[string]bool{}
	for _, name := range selection.Names() {
		configured[name] = true
	}
	var names []string
	for name := range lock.Servers {
		if !configured[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
