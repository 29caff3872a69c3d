package held

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/textfile"
)

const maxName = 40

// Folder has one session's socket and record. Its holder keeps it locked.
type Folder struct {
	Name string // of the session
	path string
}

// Find returns where a session's folder is, or would be.
func Find(name string) (Folder, error) {
	if !isName(name) {
		return Folder{}, failure.Usagef("%q cannot be a session's name", name).
			WithHint("take 1 to " + strconv.Itoa(maxName) + " letters, digits, _, - and ., and start with a letter or digit")
	}
	home, err := privateHome()
	return Folder{Name: name, path: filepath.Join(home, name)}, err
}

func isName(name string) bool {
	// Windows drops a dot at the end of a folder's name, and has devices such as nul in every folder.
	if runtime.GOOS == "windows" && (strings.HasSuffix(name, ".") || !filepath.IsLocal(name)) {
		return false
	}
	const first = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return name != "" && len(name) <= maxName && strings.Contains(first, name[:1]) && strings.Trim(name, first+"_-.") == ""
}

// All returns the folders of the sessions that are running or have ended, by name.
func All() ([]Folder, error) {
	home, err := privateHome()
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(home) // there is none before the first session
	var all []Folder
	for _, entry := range entries {
		if entry.IsDir() && isName(entry.Name()) {
			all = append(all, Folder{Name: entry.Name(), path: filepath.Join(home, entry.Name())})
		}
	}
	return all, nil
}

// privateHome returns the folder of all sessions, which may not exist yet. Under a shared
// temporary folder, another user could have made it first.
func privateHome() (string, error) {
	home := filepath.Join(os.TempDir(), "mcpcall-"+strconv.Itoa(os.Getuid()))
	if runtimeDir := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(runtimeDir) {
		if info, err := os.Stat(runtimeDir); err == nil && isOwn(info) { // it may be another's, after su
			home = filepath.Join(runtimeDir, "mcpcall")
		}
	}
	home, _ = filepath.Abs(home) // it fails only without a working directory, and so does what follows
	info, err := os.Lstat(home)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", textfile.SystemError(home, err)
	case !info.IsDir() || !isOwn(info) || isOpenToOthers(info):
		return "", &textfile.Error{
			File:  home,
			Cause: "is no folder that only you can enter, so it cannot hold sessions",
			Fix:   "remove it, or set XDG_RUNTIME_DIR to a folder of yours",
		}
	}
	return home, nil
}

// Make creates the folder.
func (f Folder) Make() error {
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return textfile.SystemError(f.path, err)
	}
	_, err := privateHome()
	return err
}

// TryLock takes the lock that a holder keeps, unless that is busy.
func (f Folder) TryLock() (release func(), busy bool) {
	release, busy = textfile.TryExclusive(f.recordPath())
	if busy {
		release()
	}
	return release, busy
}

func (f Folder) socketPath() string { return filepath.Join(f.path, "socket") }

// RemoveSocket needs the lock.
func (f Folder) RemoveSocket() { _ = os.Remove(f.socketPath()) }
