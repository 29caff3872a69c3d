package survey

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/lockv1"
	"mcpcall/cmd/internal/secret"
)

// version1 compares a server with an approval from version 1 of the lock. The server
// is masked as it was then, so that the same changes are seen. Both sides then get
// today's masks too, so that no report quotes a secret which that version missed.
type version1 struct {
	target  connect.Target
	today   redactor
	secrets []string
}

func newVersion1(target connect.Target, today redactor, tokens ...string) version1 {
	var headers []string
	for name := range target.Header {
		headers = append(headers, name+"="+target.Header.Get(name))
	}
	launch := target.Launch
	launch.Secrets = expandedSecrets(target)
	return version1{target: target, today: today, secrets: append(tokens, lockv1.Secrets(launch, headers)...)}
}

func (v version1) text(text string) string {
	return v.today.paths.replaceIn(lockv1.MaskValues(text, v.secrets))
}

// launches returns the approved launch and today's.
func (v version1) launches(approved contract.Launch) (was, is contract.Launch) {
	entry := v.target.Entry
	entry.Command, entry.URL = lockv1.Mask(entry)
	current := launchOf(entry, v.text)
	approved.Command = withoutTap(approved.Command, entry.Root)
	current.Command = withoutTap(current.Command, entry.Root)
	was, is = v.remask(approved), v.remask(current)
	// That version saw a change in what is masked today, so it must still show.
	if slices.Equal(was.Command, is.Command) {
		for i := range is.Command {
			is.Command[i] = markChanged(is.Command[i], approved.Command[i] != current.Command[i])
		}
	}
	is.URL = markChanged(is.URL, was.URL == is.URL && approved.URL != current.URL)
	return was, is
}

// AsVersion1 gives a recorded launch the masks of version 1.
func AsVersion1(launch contract.Launch) contract.Launch {
	launch.Command, launch.URL = lockv1.Mask(config.Entry{Command: launch.Command, URL: launch.URL})
	return launch
}

func markChanged(masked string, isChanged bool) string {
	if !isChanged {
		return masked
	}
	return strings.ReplaceAll(masked, secret.Mask, secret.Mask+"(changed)")
}

func (v version1) remask(launch contract.Launch) contract.Launch {
	entry := v.target.Entry
	entry.Command = launch.Command
	entry.URL = launch.URL
	masked := launchOf(entry.Masked(secret.Locked), v.today.secrets.Mask)
	launch.Command = masked.Command
	launch.URL = masked.URL
	return launch
}

// contracts returns the approved contract, and what version 1 would record of a
// server's own texts.
func (v version1) contracts(approved, offered contract.Contract) (was, is contract.Contract) {
	offered.Capabilities = ""
	offered.Skills = nil
	was = redactContract(approved, v.today.secrets.Mask)
	is = redactContract(redactContract(offered, v.text), v.today.secrets.Mask)
	was.Launch, is.Launch = v.launches(approved.Launch)
	return was, is
}
