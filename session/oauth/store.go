package oauth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	storeVersion = 1
	maxStore     = 16 << 20
	// lockWait outlasts another run's refresh, which requestWait bounds.
	lockWait = 2 * requestWait
	// expiryMargin keeps a token from expiring on its way to the server.
	expiryMargin = 10 * time.Second
)

// grant is one login: what an issuer gave for a resource.
type grant struct {
	Issuer        string    `json:"issuer"`
	Resource      string    `json:"resource"`
	Server        string    `json:"server"` // the URL that was logged in to
	TokenEndpoint string    `json:"tokenEndpoint"`
	Client        client    `json:"client"`
	Scopes        []string  `json:"scopes,omitempty"`
	AccessToken   string    `json:"accessToken"`
	RefreshToken  string    `json:"refreshToken,omitempty"`
	Expiry        time.Time `json:"expiry,omitzero"`
}

func (g grant) isExpired() bool { return !g.Expiry.IsZero() && time.Until(g.Expiry) < expiryMargin }

func (g grant) isIncomplete() bool { return g.Issuer == "" || g.Resource == "" }

func (g grant) isSame(other grant) bool {
	return g.Issuer == other.Issuer && g.Resource == other.Resource
}

// find returns the grant whose resource covers an address, or the zero grant. Of
// several it takes the login to that very address, else the narrowest resource.
func find(grants []grant, address *url.URL) grant {
	var best grant
	for _, each := range grants {
		switch {
		case !covers(each.Resource, address):
		case each.Server == canonical(address):
			return each
		case len(each.Resource) >= len(best.Resource):
			best = each
		}
	}
	return best
}

// put adds a grant. It also replaces another issuer's for the same server, which
// has just said whose tokens it takes.
func put(grants []grant, next grant) []grant {
	isReplaced := func(old grant) bool { return old.isSame(next) || old.Server == next.Server }
	return append(slices.DeleteFunc(grants, isReplaced), next)
}

// Store is the path of the file that holds tokens. Its folder is the store's
// alone, and is made private. The empty Store holds nothing and keeps nothing.
type Store string

// StoreError reports a store that cannot be read or written. It is left as it is.
type StoreError struct {
	Path string
	Err  error
}

func (e *StoreError) Error() string { return fmt.Sprintf("the token store %s: %v", e.Path, e.Err) }
func (e *StoreError) Unwrap() error { return e.Err }

type storeFile struct {
	Version int     `json:"version"`
	Grants  []grant `json:"grants"`
}

// Forget removes the tokens for a server, and reports whether there were any.
func (s Store) Forget(ctx context.Context, server *url.URL) (found bool, err error) {
	isFor := func(g grant) bool { return covers(g.Resource, server) || g.Server == canonical(server) }
	if grants, err := s.read(); err != nil || !slices.ContainsFunc(grants, isFor) {
		return false, err
	}
	return true, s.update(ctx, func(grants []grant) []grant { return slices.DeleteFunc(grants, isFor) })
}

// read needs no lock, because the file is only ever replaced whole.
func (s Store) read() ([]grant, error) {
	file, err := os.Open(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, &StoreError{string(s), errors.Unwrap(err)}
	}
	defer file.Close() //nolint:errcheck // it was only read
	grants, err := readGrants(file)
	if err != nil {
		return nil, &StoreError{string(s), err}
	}
	return grants, nil
}

func readGrants(file io.Reader) ([]grant, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxStore+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxStore {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxStore>>20)
	}
	var content storeFile
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &content)
	switch {
	case content.Version > storeVersion:
		return nil, fmt.Errorf("it has version %d, from a newer mcpcall", content.Version)
	case err != nil, content.Version < 1, slices.ContainsFunc(content.Grants, grant.isIncomplete):
		return nil, errors.New("it is damaged") // the decoder's own error may quote a token
	}
	return content.Grants, nil
}

// writeGrants writes the store's content to file, and closes it.
func writeGrants(file *os.File, grants []grant) error {
	if grants == nil {
		grants = []grant{} // written as [], not null
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	writeErr := encoder.Encode(storeFile{Version: storeVersion, Grants: grants})
	syncErr := file.Sync()
	closeErr := file.Close()
	return cmp.Or(writeErr, syncErr, closeErr)
}

// checkWritable reads the store, and fails if it could not be written.
func (s Store) checkWritable(ctx context.Context) ([]grant, error) {
	if s == "" {
		return nil, nil
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, &StoreError{string(s), err}
	}
	defer unlock()
	return s.read()
}

// update replaces the grants with what change makes of them, under a file lock.
func (s Store) update(ctx context.Context, change func([]grant) []grant) error {
	if s == "" {
		return nil
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return &StoreError{string(s), err}
	}
	defer unlock()
	grants, err := s.read()
	if err != nil {
		return err
	}
	// Made before change runs: a refresh must not be spent if it cannot be kept.
	draft := string(s) + ".new"
	_ = os.Remove(draft) // left by a run that was killed
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return &StoreError{string(s), err}
	}
	err = writeGrants(file, change(grants))
	if err == nil {
		err = replace(draft, string(s))
	}
	if err != nil {
		_ = os.Remove(draft)
		return &StoreError{string(s), err}
	}
	return nil
}

// lock takes a file beside the store, since the store itself is replaced. The
// system lets go of it when its process ends, however that happens.
func (s Store) lock(ctx context.Context) (unlock func(), err error) {
	folder := filepath.Dir(string(s))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(folder, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(string(s)+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	timeoutErr := fmt.Errorf("another run has held it for %s", lockWait)
	ctx, cancel := context.WithTimeoutCause(ctx, lockWait, timeoutErr)
	defer cancel()
	for {
		locked, err := tryLock(file)
		if locked {
			return func() { _ = file.Close() }, nil
		}
		err = cmp.Or(err, context.Cause(ctx))
		if err != nil {
			_ = file.Close()
			return nil, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
