package textfile

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Replace gives a file new text by renaming a complete copy over it, so that no
// reader and no crash sees half of it. An existing file keeps its permissions
// and, where that is allowed, its owner. A link stays a link.
func Replace(path, text string, mode fs.FileMode) error {
	target := followLinks(path)
	temporary := besides(target)
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return SystemError(path, err)
	}
	if old, statErr := os.Stat(target); statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has permissions
		keepOwner(file, old)
	}
	_, err = file.WriteString(text)
	err = cmp.Or(err, file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return SystemError(path, err)
	}
	return nil
}

func besides(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8])
}

// CheckReplaceable is for a caller that changes several files, or none. It also refuses
// a read-only file, which renaming would not.
func CheckReplaceable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o222 == 0 {
		return &Error{File: path, Cause: "is read-only", Fix: "make it writable"}
	}
	trial := besides(followLinks(path))
	if err := os.WriteFile(trial, nil, 0o600); err != nil {
		return SystemError(filepath.Dir(trial), err)
	}
	return os.Remove(trial)
}

func followLinks(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // it fails for a file that is yet to be written
	return cmp.Or(resolved, path)
}

// Exclusive waits until no other process is between reading and replacing a file.
func Exclusive(ctx context.Context, path string) (release func(), err error) {
	const pause, limit = 10 * time.Millisecond, time.Minute
	for started := time.Now(); time.Since(started) < limit; time.Sleep(pause) {
		release, busy := TryExclusive(followLinks(path))
		if !busy {
			return release, nil
		}
		release()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return nil, &Error{File: path, Cause: "another process has been writing it for a minute", Fix: "try again"}
}

// Write writes a report in place, since its path may be a pipe or a device. It
// makes the folders that are missing.
func Write(path, text string) error {
	err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	if err != nil {
		return SystemError(path, err)
	}
	return nil
}

// IsSame reports whether two paths name one regular file, or would once it is written.
func IsSame(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		a, _ = filepath.Abs(a)
		b, _ = filepath.Abs(b)
		return a == b
	}
	second, err := os.Stat(b)
	return err == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}
