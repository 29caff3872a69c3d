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
	storeVersion = 2
	maxStore     = 16 << 20
	// lockWait outlasts another run's refresh, which requestWait bounds.
	lockWait = 2 * requestWait
)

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
	case err != nil, content.Version < 1, slices.ContainsFunc(content.Grants, grant.isDamaged):
		return nil, errors.New("it is damaged") // the decoder's own error may quote a token
	}
	return content.Grants, nil
}

// checkWritable reads the store, and fails if new tokens could not be kept in it.
func (s Store) checkWritable(ctx context.Context) (grants []grant, err error) {
	if s == "" {
		return nil, nil
	}
	err = s.locked(ctx, func(stored []grant) error {
		grants = stored
		next, err := s.reserve(stored)
		if err != nil {
			return s.unwritable(err)
		}
		next.discard()
		return nil
	})
	return grants, err
}

// update replaces the grants with what change makes of them.
func (s Store) update(ctx context.Context, change func([]grant) []grant) error {
	if s == "" {
		return nil
	}
	return s.locked(ctx, func(stored []grant) error {
		if err := s.write(change(stored)); err != nil {
			return &StoreError{string(s), err}
		}
		return nil
	})
}

// locked calls work with the grants, under a file lock.
func (s Store) locked(ctx context.Context, work func(stored []grant) error) error {
	if s == "" {
		return work(nil)
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return &StoreError{string(s), err}
	}
	defer unlock()
	stored, err := s.read()
	if err != nil {
		return err
	}
	return work(stored)
}

// spend is for a request that uses up a refresh token or a code, and returns the
// grants to keep, or nil for no change. The request is made only if they can be
// kept, and then no longer ends with ctx. It needs the lock.
func (s Store) spend(ctx context.Context, stored []grant, request func(context.Context) []grant) error {
	if err := context.Cause(ctx); err != nil {
		return err // the program may be ending, and not wait for the answer
	}
	ctx = context.WithoutCancel(ctx)
	if s == "" {
		request(ctx)
		return nil
	}
	next, err := s.reserve(stored)
	if err != nil {
		return s.unwritable(err)
	}
	changed := request(ctx)
	if changed == nil {
		next.discard()
		return nil
	}
	if err := next.commit(changed); err != nil {
		return &StoreError{string(s), fmt.Errorf("the new token could not be written: %w", err)}
	}
	return nil
}

func (s Store) unwritable(err error) error {
	return &StoreError{string(s), fmt.Errorf("it cannot be written, so no token was spent: %w", err)}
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
