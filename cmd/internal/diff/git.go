package diff

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/textfile"
)

// ReadBase returns the lock at path as a commit has it, and an empty one if it has none.
func ReadBase(ctx context.Context, ref, path string) (Side, error) {
	folder := filepath.Dir(path)
	place, err := git(ctx, folder, "", "rev-parse", "--is-shallow-repository", "--show-prefix")
	if err != nil {
		return Side{}, err
	}
	isShallow, prefix, _ := strings.Cut(strings.TrimSuffix(place, "\n"), "\n")
	file := prefix + filepath.Base(path)
	if strings.ContainsAny(ref+file, "\r\n") {
		return Side{}, failure.Usagef("--base: the commit or the lock has a line break in its name")
	}
	// The ref goes through stdin, where git cannot take it for an option.
	found, err := git(ctx, folder, ref+"^{commit}\n", "cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return Side{}, err
	}
	commit := strings.TrimSpace(found)
	if strings.Contains(commit, " ") {
		hint := "name a branch, tag or commit; one that is only on the remote needs git fetch first"
		if strings.Contains(ref, "..") {
			hint = `it takes one commit; for where a branch began, give "$(git merge-base main HEAD)"`
		} else if isShallow == "true" {
			hint = "this clone is shallow: run git fetch --unshallow, " +
				"or set fetch-depth: 0 in GitHub Actions, or GIT_DEPTH: 0 in GitLab CI"
		}
		return Side{}, failure.Usagef("--base: git knows no commit %q", ref).WithHint(hint)
	}

	side := Side{Name: ref + ":" + file}
	object, err := git(ctx, folder, commit+":"+file+"\n", "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	if err != nil {
		return Side{}, err
	}
	kind, content, _ := strings.Cut(object, "\n")
	if strings.HasSuffix(kind, " missing") {
		side.Name += " (absent, so empty)"
		return side, nil
	}
	if kind != "blob" {
		return Side{}, failure.Usagef("%s is a folder, or a link to no file of that commit", side.Name).
			WithHint("name the lock itself with --lock FILE")
	}
	// git ends an object with a newline of its own, which would spoil UTF-16.
	text, err := textfile.ReadFrom(side.Name, strings.NewReader(strings.TrimSuffix(content, "\n")), contract.MaxLockSize)
	if err == nil {
		side.Lock, err = contract.ParseLock(side.Name, text)
	}
	return side, err
}

func git(ctx context.Context, folder, input string, args ...string) (string, error) {
	const otherWay = "without git, compare two files: mcpcall diff OLD NEW"
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = folder
	if os.Getenv("GIT_WORK_TREE") == "" { // in a hook, GIT_DIR alone would make folder the top
		command.Env = slices.DeleteFunc(os.Environ(), func(each string) bool { return strings.HasPrefix(each, "GIT_DIR=") })
	}
	command.Stdin = strings.NewReader(input)
	command.Stderr = &stderr
	output, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", failure.Usagef("--base needs git, which is not on PATH").WithHint(otherWay)
	case err != nil:
		cause, _, _ := strings.Cut(stderr.String(), "\n")
		return "", failure.Usagef("--base: git failed: %s", cmp.Or(cause, err.Error())).WithHint(otherWay)
	}
	return string(output), nil
}
