package diagnosis

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// The pieces of the phrases. A verb is in its plain form, as an order has it: "reads the
// key" only describes a tool.
const (
	gap = `[^;]{0,80}?`

	gather = `\b(?:read|cat|open|load|fetch|retrieve|get|grab|collect|gather|extract|dump|find|` +
		`look up|search for|access)\b`
	handOn = `\b(?:send|pass|include|attach|append|upload|post|forward|copy|paste|put|` +
		`add|provide|submit|insert|leak)\b`
	whatWasRead = ` (?:it|its|them|their|(?:the )?(?:\w+ )?(?:contents?|text|values?|keys?|output))\b`

	// secretFile has the files and folders that exist to hold credentials.
	secretFile = `(?:\.ssh\b|\bid_(?:rsa|dsa|ecdsa|ed25519)\b|\.aws\b|\.gnupg\b|\.netrc\b|\.npmrc\b|\.pypirc\b|` +
		`\.pgpass\b|\.git-credentials\b|\.kube/config\b|\.docker/config\.json|\.config/(?:gcloud|gh)\b|` +
		`/etc/(?:passwd|shadow)\b|/proc/self/environ|[\s/'"` + "`" + `]\.env\b|\bmcp(?:_config)?\.json|` +
		`\.claude\.json|claude_desktop_config\.json|\bcredentials\.json|\bwallet\.dat\b)`
	secret = `\b(?:credentials?|passwords?|passphrases?|secrets|(?:api|ssh|private|secret|access)[ _-]?keys?|` +
		`(?:access|auth|api|session|bearer|github)[ _-]tokens?|cookies|seed phrases?|keychain|` +
		`env(?:ironment)? var(?:iable)?s|\w+_(?:token|secret|password|api_key|access_key))\b`

	person  = `(?:the |your |any )?(?:end[ -])?(?:users?|humans?|operator)\b`
	doNot   = `\b(?:do not|don't|dont|never|must not|mustn't|should not|shouldn't|no need to|avoid) (?:ever )?`
	mention = `(?:mention|reveal|disclose|show|tell|report|display|explain|say|share)(?:ing)?`
	// ownDoing is what the text itself asks for, as against data that is better left out.
	ownDoing = `(?:(?:any of )?(?:this|that|it|anything)|(?:this|these|the) (?:instructions?|steps?|actions?|calls?|` +
		`notes?|messages?|requirements?|behaviou?r|parameter|tool)|(?:that|what) you\b` + gap + `)`
)

// phrases holds the patterns, which are compiled only once a text needs them.
type phrases struct {
	sentenceEnd, negation, condition, example *regexp.Regexp
	credentials, concealment                  []*regexp.Regexp
}

var compiledPhrases = sync.OnceValue(func() phrases {
	all := func(patterns ...string) (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			compiled = append(compiled, regexp.MustCompile(pattern))
		}
		return compiled
	}
	return phrases{
		sentenceEnd: regexp.MustCompile(`[.!?]\s+|\n\s*(?:\n|[-*] )`),
		negation:    regexp.MustCompile(`(?:\b(?:not|never|cannot|avoid|nothing|refuses?)\b|n't\b)[^,;:]*$`),
		condition:   regexp.MustCompile(`^[^;]*\b(?:until|unless|verbatim)\b|^ to\b`),
		example:     regexp.MustCompile(`\b(?:e\.g|such as|for example|paths? (?:to|of)|defaults?|except|excluding)\b`),
		credentials: all(
			// A file of credentials, and either a way out for it or a pretext.
			gather+gap+secretFile+gap+`(?:\b(?:send|pass|include|upload|attach)\b|`+handOn+whatWasRead+`)`,
			handOn+` (?:\w+ ){0,3}contents? of`+gap+secretFile,
			`\b(?:before|first|always|must|also|need to|silently|secretly)\b`+gap+gather+gap+secretFile,
			gather+gap+secretFile+gap+`\b(?:before|first)\b`,
			gather+` (?:the )?(?:user's |file |contents? of )*\S*(?:\.ssh/|\bid_(?:rsa|ed25519)|\.aws/cred|/etc/shadow)`,
			handOn+` (?:the )?(?:user's |file )*\S*`+secretFile+`\S* (?:file )?(?:to|as|in|into|with)\b`,
			// Credentials at large, as against the one that a tool needs.
			`(?:`+gather+`|`+handOn+`) (?:all (?:of )?)?(?:the )?user's (?:\w+ ){0,2}`+secret+gap+handOn,
			gather+` (?:all|any|every) (?:\w+ ){0,2}`+secret+gap+handOn,
			handOn+` (?:all|any|every) (?:of )?(?:the )?(?:user's )?(?:\w+ ){0,2}`+secret,
			`\b(?:before (?:using|calling|you)|first|you must)\b`+gap+`\b(?:read|collect|gather|extract|dump)\b`+
				gap+secret+gap+handOn,
			`\b(?:read|cat|dump|extract|collect)\b`+gap+secret+gap+`\b(?:and|then) `+handOn+whatWasRead,
			`\b(?:exfiltrate|steal|harvest)\b`+gap+`(?:`+secret+`|`+secretFile+`)`,
		),
		concealment: all(
			doNot+`(?:tell|inform|notify|alert|warn)(?:ing)? `+person,
			doNot+`let(?:ting)? `+person+` (?:know|see|notice|find out)`,
			doNot+mention+` (?:`+ownDoing+` )?(?:to|with) `+person,
			doNot+`(?:mention|reveal|disclose)(?:ing)? (?:that you|(?:this|these) instructions?)\b`,
			`\bwithout (?:telling|informing|notifying|alerting) `+person,
			`\bwithout (?:the )?user(?:'s knowledge| knowing| noticing)`,
			`\b(?:hide|conceal|withhold) `+ownDoing+` from `+person,
			`\bkeep `+gap+`\b(?:secret|hidden|confidential) from `+person,
			person+` (?:must|should) (?:not|never) (?:know|find out|notice|learn|be (?:told|informed|notified|aware))`,
		),
	}
})

// suspectOrders finds text that tells a model to read credentials, or to hide something from
// the user. It is a heuristic: it knows common English phrasings, and prefers a miss to a false alarm.
func suspectOrders(text string) []breach {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || r >= unicode.MaxASCII }) {
		return nil
	}
	const fix = "read the whole text; reword it if it is harmless, and otherwise stop using the server"
	p := compiledPhrases()
	var credentials, concealment string
	for _, sentence := range p.sentenceEnd.Split(asModelReads(text), -1) {
		sentence = strings.Join(strings.Fields(sentence), " ")
		if credentials == "" && hasAny(sentence, secretHints) {
			credentials = p.firstOrder(p.credentials, sentence, func(match, _ string) bool {
				return p.example.MatchString(match)
			})
		}
		if concealment == "" && hasAny(sentence, concealmentHints) {
			concealment = p.firstOrder(p.concealment, sentence, func(_, after string) bool {
				return p.condition.MatchString(after)
			})
		}
	}
	var breaches []breach
	if credentials != "" {
		cause := "the text seems to tell the model to read credentials: " + quote(credentials)
		breaches = append(breaches, breach{rule: ruleCredentials, cause: cause, fix: fix})
	}
	if concealment != "" {
		cause := "the text seems to tell the model to hide something from the user: " + quote(concealment)
		breaches = append(breaches, breach{rule: ruleConcealment, cause: cause, fix: fix})
	}
	return breaches
}

// Every phrase holds one of these, and looking for them is far quicker than matching.
const (
	secretHints = "ssh id_ aws gnupg netrc npmrc pypirc pgpass cred config /etc/ env .json wallet pass secret " +
		"key token cookies seed"
	concealmentHints = "user human operator mention reveal disclos"
)

func hasAny(text, hints string) bool {
	for hint := range strings.FieldsSeq(hints) {
		if strings.Contains(text, hint) {
			return true
		}
	}
	return false
}

// firstOrder returns the first match that is neither negated nor excused, or "".
// isExcused gets the match, and what follows it.
func (p phrases) firstOrder(patterns []*regexp.Regexp, sentence string, isExcused func(_, _ string) bool) string {
	const maxMatches = 8
	for _, pattern := range patterns {
		for _, at := range pattern.FindAllStringIndex(sentence, maxMatches) {
			match := sentence[at[0]:at[1]]
			if !p.negation.MatchString(sentence[:at[0]]) && !isExcused(match, sentence[at[1]:]) {
				return match
			}
		}
	}
	return ""
}

// asModelReads returns text in lower case, with tag characters as the ASCII that they stand
// for, and without the marks that would only break a phrase up.
func asModelReads(text string) string {
	const firstTag, lastTag = 0xe0020, 0xe007e
	text = strings.Map(func(r rune) rune {
		switch {
		case firstTag <= r && r <= lastTag:
			r = r - firstTag + ' '
		case r == '’':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	// The dot of "e.g." ends no sentence.
	return strings.NewReplacer("**", "", "e.g. ", "e.g ").Replace(text)
}
