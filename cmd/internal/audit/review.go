package audit

import (
	"cmp"
	"fmt"
	"time"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/session"
)

const day = 24 * time.Hour

// lockCommand returns the command that approves a server.
func lockCommand(facts *Facts, s *Server, flags ...string) string {
	words := append([]string{"mcpcall", "lock"}, flags...)
	if facts.LockPath != facts.DefaultLock {
		words = append(words, "--lock", facts.LockPath)
	}
	switch {
	case s.File == "":
		return render.ShellLine(words) + " with the same target"
	case s.User || facts.NamedFiles:
		words = append(words, "--config", s.File)
	}
	return render.ShellLine(append(words, "--server", s.Name))
}

func checkApproved(facts *Facts, s *Server) verdict {
	finding := Finding{
		Message: facts.LockPath + " has no approval of it",
		Fix:     "read what it offers, and approve it: " + lockCommand(facts, s),
	}
	switch {
	case facts.LockState == LockUnreadable:
		return unchecked(facts.LockPath + " cannot be read")
	case s.Approval != nil:
		return verdict{}
	case s.User && facts.LockPath == facts.DefaultLock:
		// In a project's lock, it would make check fail for everyone else.
		own := *facts
		own.LockPath = "user.lock.json"
		finding.Severity = Note
		finding.Message = "it is your own, and not approved in a lock here"
		finding.Fix = "approve it in a lock of its own, and audit with that --lock: " + lockCommand(&own, s)
	case facts.LockState == NoLock:
		finding.Severity = Note
		finding.Message = "it was never approved: there is no " + facts.LockPath
	case s.File == "" || s.User:
		finding.Severity = Note
	}
	return found(finding)
}

func checkAge(facts *Facts, s *Server) verdict {
	if s.Approval == nil {
		return verdict{}
	}
	approved, err := time.Parse(time.DateOnly, s.Approval.Approved)
	age := facts.Now.UTC().Truncate(day).Sub(approved)
	if err != nil || age < -day { // a date that was typed east of Greenwich may be a day ahead
		return unchecked("its approval is dated " + s.Approval.Approved + ", which is yet to come")
	}
	ago := "today"
	if age >= day {
		ago = render.Count(int(age/day), "day") + " ago"
	}
	if age <= facts.MaxAge {
		return passed(ago, "it was approved on "+s.Approval.Approved)
	}
	limit := render.Count(int(facts.MaxAge/day), "day")
	message := fmt.Sprintf("it was last approved on %s, %s, which is past the limit of %s",
		s.Approval.Approved, ago, limit)
	return found(Finding{
		Message: message,
		Fix:     "decide whether it is still needed; if so: " + lockCommand(facts, s, "--renew"),
	})
}

// changes returns how a server differs from its approval, as far as is known.
func (s *Server) changes() []contract.Change {
	if s.Live != nil {
		now := s.Live.Contract
		now.Launch = s.Launch
		return contract.Diff(s.Approval.Contract, now)
	}
	return LaunchChanges(s.Approval.Launch, s.Launch)
}

// LaunchChanges returns how a launch differs from the one that was approved.
func LaunchChanges(approved, now contract.Launch) []contract.Change {
	if approved.Equal(now) { // the usual case
		return nil
	}
	return contract.Diff(contract.Contract{Launch: approved}, contract.Contract{Launch: now})
}

func checkChanged(facts *Facts, s *Server) verdict {
	if s.Approval == nil {
		return verdict{}
	}
	changes := s.changes()
	switch {
	case len(changes) > 0:
		message := "since " + s.Approval.Approved + ", " + changes[0].Path + " " + changes[0].Message
		if len(changes) > 1 {
			message += " (and " + render.Count(len(changes)-1, "more change") + ")"
		}
		fix := "undo the change, or read it and approve it: " + lockCommand(facts, s)
		return found(Finding{Message: message, Fix: fix})
	case s.Live != nil:
		return verdict{remarks: []string{"it offers what was approved"}}
	case s.NotLive != "":
		return unchecked(s.NotLive)
	}
	return verdict{
		remarks:  []string{"its entry is as it was approved"},
		minorGap: "what it offers today is compared with the lock only under --live",
	}
}

// knownContract returns what a server is known to offer, or else why nothing is.
func (s *Server) knownContract(facts *Facts) (offered contract.Contract, unknown string) {
	switch {
	case s.Live != nil:
		return s.Live.Contract, ""
	case s.NotLive != "":
		return offered, s.NotLive
	case facts.LockState == LockUnreadable:
		return offered, facts.LockPath + " cannot be read"
	case s.Approval == nil || len(s.changes()) > 0:
		return offered, "no lock has what it offers; --live asks it"
	}
	return s.Approval.Contract, ""
}

func checkRevision(facts *Facts, s *Server) verdict {
	offered, unknown := s.knownContract(facts)
	switch {
	case unknown != "" || offered.Revision == "":
		return unchecked(cmp.Or(unknown, "the lock does not name its revision"))
	case offered.Revision >= session.CurrentRevision:
		return verdict{}
	case s.Live != nil && s.Live.Pinned:
		return unchecked("--protocol chose its revision")
	default:
		return found(Finding{
			Message: "it speaks revision " + offered.Revision + ", and not " + session.CurrentRevision,
			Fix:     "move to a release of the server that speaks " + session.CurrentRevision + ", once there is one",
		})
	}
}

func checkHiddenText(facts *Facts, s *Server) verdict {
	const maxFindings, maxNameColumns = 20, 128
	offered, unknown := s.knownContract(facts)
	if unknown != "" {
		return unchecked(unknown)
	}
	var v verdict
	report := func(place string, hidden rune) {
		if hidden >= 0 && len(v.findings) < maxFindings {
			v.find(Finding{
				Message: fmt.Sprintf("%s has invisible characters, such as %U", place, hidden),
				Fix:     "read it with mcpcall, which shows them as escapes; unless they are harmless, stop using the server",
			})
		}
	}
	report("the text of its instructions", render.FirstHidden(offered.Instructions))
	lists := []struct {
		noun        string
		definitions []string
	}{
		{"tool", offered.Tools},
		{"prompt", offered.Prompts},
		{"resource template", offered.ResourceTemplates},
		{"skill", offered.Skills},
	}
	for _, list := range lists {
		for _, definition := range list.definitions {
			tree := jsontext.Parse(definition)
			if _, hidden := diagnosis.FirstHidden(tree); hidden >= 0 {
				name := render.Truncate(cmp.Or(tree.Get("name").Str(), tree.Get("uri").Str()), maxNameColumns)
				report("the "+list.noun+" "+name, hidden)
			}
		}
	}
	return v
}
