package oauth

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

// tokenRoom is the disk space that is reserved for new tokens. It is several
// times what HTTP servers take in a header.
const tokenRoom = 64 << 10

// draft is the file that will replace a store. It needs the store's lock.
type draft struct {
	file  *os.File
	store Store
}

func (s Store) newDraft() (draft, error) {
	path := string(s) + ".new"
	_ = os.Remove(path) // left by a run that was killed
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return draft{file: file, store: s}, err
}

// write replaces the store with grants.
func (s Store) write(grants []grant) error {
	next, err := s.newDraft()
	if err != nil {
		return err
	}
	return next.commit(grants)
}

// reserve returns a draft that has the disk space for grants and for new tokens.
func (s Store) reserve(grants []grant) (draft, error) {
	content, err := encodeGrants(grants)
	if err != nil {
		return draft{}, err
	}
	if len(content)+tokenRoom > maxStore {
		return draft{}, fmt.Errorf("it is too near the limit of %d MiB", maxStore>>20)
	}
	// Only trying shows that the file can be replaced: one that is mounted by itself cannot.
	if _, err := os.Lstat(string(s)); err == nil {
		if err := s.write(grants); err != nil {
			return draft{}, err
		}
	}
	next, err := s.newDraft()
	if err != nil {
		return draft{}, err
	}
	filler := make([]byte, len(content)+tokenRoom)
	rand.Read(filler) // zeros take no space on a disk that compresses
	_, err = next.file.Write(filler)
	err = cmp.Or(err, next.file.Sync())
	if err != nil {
		next.discard()
	}
	return next, err
}

// commit writes grants over what the draft holds, and puts it in the store's place.
func (d draft) commit(grants []grant) error {
	content, err := encodeGrants(grants)
	if err == nil {
		_, err = d.file.WriteAt(content, 0)
	}
	err = cmp.Or(err, d.file.Truncate(int64(len(content))), d.file.Sync(), d.file.Close())
	if err == nil {
		err = replace(d.file.Name(), string(d.store))
	}
	if err != nil {
		d.discard()
	}
	return err
}

func (d draft) discard() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}

func encodeGrants(grants []grant) ([]byte, error) {
	if grants == nil {
		grants = []grant{} // written as [], not null
	}
	// An older mcpcall can go on using a store that needs nothing new.
	version := 1
	if slices.ContainsFunc(grants, func(g grant) bool { return !g.fitsVersion1() }) {
		version = storeVersion
	}
	content, err := json.MarshalIndent(storeFile{Version: version, Grants: grants}, "", "  ")
	return append(content, '\n'), err
}
