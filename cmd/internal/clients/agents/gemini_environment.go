package agents

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// geminiSecretValue matches, in upper case, the values that Gemini CLI takes for secrets:
// keys and certificates, a password in a URL, and tokens of well-known forms.
var geminiSecretValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`-{5}BEGIN (CERTIFICATE|(EC|OPENSSH|PGP|RSA) PRIVATE KEY)-{5}`,
		`(FTP|HTTP|HTTPS|SMTP)://[^\s:]+:[^\s@]+@`,
		`(GH[OPRSU]|GITHUB_PAT)_\w{36}`,
		`AIZASY[-\w\\]{33}`,
		`AKIA[\dA-Z]{16}`,
		`EYJ[-\w]*\.[-\w]*\.`,
		`[RS]K_(LIVE|TEST)_[\dA-Z]{24}`,
		`XOX[ABPR]-[-\dA-Z]`,
	}, "|"))
})

// geminiInherits is the rule outside GitHub Actions, where only a short list is passed on.
func geminiInherits(name, value string) bool {
	const (
		secretWords = "AUTH CERT CREDENTIAL CREDS KEY PASSWD PASSWORD PRIVATE SECRET TOKEN"
		secretNames = `AWS_DEFAULT_REGION AZURE_CLIENT_ID AZURE_TENANT_ID CLIENT_ID CONNECTION_STRING DATABASE_URL DB_URI
			FIREBASE_PROJECT_ID GOOGLE_CLOUD_ACCOUNT GOOGLE_CLOUD_PROJECT SLACK_WEBHOOK_URL TWILIO_ACCOUNT_SID`
	)
	name = strings.ToUpper(name)
	switch {
	case strings.HasPrefix(name, "GEMINI_CLI_"):
		return true
	case geminiSecretValue().MatchString(strings.ToUpper(value)):
		return false
	case strings.HasPrefix(name, "GIT_CONFIG_"):
		return true
	}
	isInName := func(word string) bool { return strings.Contains(name, word) }
	return !slices.Contains(strings.Fields(secretNames), name) &&
		!slices.ContainsFunc(strings.Fields(secretWords), isInName)
}
