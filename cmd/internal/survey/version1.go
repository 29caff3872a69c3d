package survey

import (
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

func (v version1) launch() contract.Launch {
	entry := v.target.Entry
	entry.Command, entry.URL = lockv1.Mask(entry)
	return v.cleanLaunch(launchOf(entry, v.text))
}

func (v version1) cleanLaunch(launch contract.Launch) contract.Launch {
	entry := v.target.Entry
	entry.Command = withoutTap(launch.Command, entry.Root)
	entry.URL = launch.URL
	masked := launchOf(entry.Masked(secret.Locked), v.today.secrets.Mask)
	launch.Command = masked.Command
	launch.URL = masked.URL
	return launch
}

// view returns what version 1 would record of a server's own texts.
func (v version1) view(offered contract.Contract) contract.Contract {
	offered.Capabilities = ""
	recorded := redactContract(redactContract(offered, v.text), v.today.secrets.Mask)
	recorded.Launch = v.launch()
	return recorded
}

// clean returns an approved contract without the secrets that it should not hold.
func (v version1) clean(approved contract.Contract) contract.Contract {
	approved.Launch = v.cleanLaunch(approved.Launch)
	return redactContract(approved, v.today.secrets.Mask)
}
