package config

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
)

// Draft is a config file with edits that are not yet written.
type Draft struct {
	File             // as Edited reads
	Original, Edited []byte
}

// ReadDraft reads a regular file, to edit it. The error is a *textfile.Error.
func ReadDraft(path string) (*Draft, error) {
	file, err := textfile.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, textfile.SystemError(path, err)
	}
	parsed, err := readFrom(path, bytes.NewReader(data))
	return &Draft{File: parsed, Original: data, Edited: data}, err
}

// SetVersion pins the nth package of one of the draft's entries, and changes no other byte.
// The error is a *textfile.Error.
func (d *Draft) SetVersion(entryIndex, nth int, version string) error {
	const maxTries = 200
	entry := d.Entries[entryIndex]
	p := launcher.Packages(entry.Command)[nth]
	line := entry.CommandLines[p.Index]
	command, isExact := launcher.WithVersion(entry.Command, nth, version)
	wanted := slices.Clone(d.Entries)
	wanted[entryIndex].Command = command
	isSame := func(a, b Entry) bool { return a.Name == b.Name && a.Fingerprint() == b.Fingerprint() }

	text, _ := textfile.Decode(d.Path, d.Edited) // it has been read before
	// The text may also stand in a comment or another value, so each place is tried, and read back.
	for from, tries := textfile.LineStart(text, line), 0; isExact && tries < maxTries; tries++ {
		next := strings.Index(text[from:], p.Text)
		if next < 0 {
			break
		}
		at := from + next
		edited := textfile.Splice(d.Edited, text, at, at+len(p.Text), p.At(version))
		file, err := readFrom(d.Path, bytes.NewReader(edited))
		if err == nil && slices.EqualFunc(file.Entries, wanted, isSame) {
			d.File = file
			d.Edited = edited
			return nil
		}
		from = at + 1
	}
	const cause = "its package is written with escapes or quotes inside, or shared by a YAML anchor, " +
		"so the version cannot be set exactly"
	return entry.errorAt(line, cause, "write "+p.At(version)+" there yourself")
}
