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
	return append(slices.DeleteFunc(grants, func(old grant) bool { return old.isSame(next) || old.Server == next.Server }), next)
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
	} else if err != nil {
		return nil, &StoreError{string(s), errors.Unwrap(err)}
	}
	defer file.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(file, maxStore+1))
	var content storeFile
	// The decoder's own errors may quote the file, so they are not passed on.
	damage := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &content)
	switch {
	case err != nil:
	case len(data) > maxStore:
		err = fmt.Errorf("larger than the limit of %d MiB", maxStore>>20)
	case content.Version > storeVersion:
		err = fmt.Errorf("it has version %d, from a newer mcpcall", content.Version)
	case damage != nil || content.Version < 1 || slices.ContainsFunc(content.Grants, func(g grant) bool { return g.Issuer == "" || g.Resource == "" }):
		err = errors.New("it is damaged")
	default:
		return content.Grants, nil
	}
	return nil, &StoreError{string(s), err}
}

// probe reads the store, and fails if it could not be written.
func (s Store) probe(ctx context.Context) ([]grant, error) {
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
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	if err = cmp.Or(encoder.Encode(storeFile{storeVersion, append([]grant{}, change(grants)...)}), file.Sync(), file.Close()); err == nil {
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
	if err := cmp.Or(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o700)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(string(s)+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lockWait, fmt.Errorf("another run has held it for %s", lockWait))
	defer cancel()
	for {
		locked, err := tryLock(file)
		if locked {
			return func() { _ = file.Close() }, nil
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			_ = file.Close()
			return nil, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
