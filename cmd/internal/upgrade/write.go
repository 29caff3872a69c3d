package upgrade

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
)

// edit is one version that was written.
type edit struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Server string `json:"server"`
	Old    string `json:"old"`
	New    string `json:"new"`
}

// readDrafts reads a file once, however many links lead to it.
func readDrafts(paths []string) ([]*config.Draft, error) {
	var drafts []*config.Draft
	var targets []string
	for _, path := range paths {
		draft, err := config.ReadDraft(path)
		if err != nil {
			return nil, err
		}
		whole, _ := filepath.Abs(path) // it has just been read
		target, _ := filepath.EvalSymlinks(whole)
		if target == "" || !slices.Contains(targets, target) {
			targets = append(targets, target)
			drafts = append(drafts, draft)
		}
	}
	return drafts, nil
}

// write saves no file until all can be edited.
func (r *result) write(ctx context.Context, drafts []*config.Draft) error {
	edits := make([][]edit, len(drafts))
	for i, draft := range drafts {
		var err error
		edits[i], err = r.edit(draft)
		if len(edits[i]) > 0 {
			err = cmp.Or(r.refuseUsersFile(draft), refuseChanged(draft), textfile.CheckReplaceable(draft.Path))
		}
		if err != nil {
			return failure.Explain(err).WithHint("nothing was written")
		}
	}
	for i, draft := range drafts {
		if len(edits[i]) == 0 {
			continue
		}
		if err := save(ctx, draft); err != nil {
			return err
		}
		r.edits = append(r.edits, edits[i]...)
	}
	return nil
}

func (r *result) edit(draft *config.Draft) ([]edit, error) {
	var edits []edit
	for i, entry := range draft.Entries {
		for nth, p := range launcher.Packages(entry.Command) {
			row := r.rowOf(entry.Name, p)
			if row == nil || entry.Err != nil {
				continue
			}
			if err := draft.SetVersion(i, nth, row.Candidate); err != nil {
				return nil, err
			}
			line := entry.CommandLines[p.Index]
			edits = append(edits, edit{draft.Path, line, entry.Name, p.Text, p.At(row.Candidate)})
		}
	}
	return edits, nil
}

// refuseUsersFile is for a run in the home folder, and for a project's link to a file there.
func (r *result) refuseUsersFile(draft *config.Draft) error {
	isThis := func(path string) bool { return textfile.IsSame(path, draft.Path) }
	if r.options.NamedFiles || !draft.Entries[0].User && !slices.ContainsFunc(config.UserPaths(), isThis) {
		return nil
	}
	return failure.Usagef("%s is your own config, which every project uses", draft.Path).
		WithHint("to edit it, name it with --config")
}

func refuseChanged(draft *config.Draft) error {
	if now, err := config.ReadDraft(draft.Path); err != nil || !bytes.Equal(now.Original, draft.Original) {
		return failure.Usagef("%s has changed since it was read", draft.Path).WithHint("run the command again")
	}
	return nil
}

func save(ctx context.Context, draft *config.Draft) error {
	release, err := textfile.Exclusive(ctx, draft.Path)
	if err != nil {
		return err
	}
	defer release()
	if err := refuseChanged(draft); err != nil { // another upgrade may have been first
		return err
	}
	return textfile.Replace(draft.Path, string(draft.Edited), 0o600)
}
