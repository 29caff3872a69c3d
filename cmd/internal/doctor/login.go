package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/session/oauth"
)

// loginStep is how one step of a login goes, as the JSON report has it.
type loginStep struct {
	Step   string   `json:"step"`
	Status string   `json:"status"`
	Detail string   `json:"detail"`
	Stops  []string `json:"stops"` // the ids of the clients that do not get past it
}

// The values of loginStep.Status.
const (
	stepOK    = "ok"
	stepOdd   = "odd" // it has a fault at which none of the clients is known to stop
	stepStops = "stops"
)

// unusableProvider is the fault of one that cannot be reached or lacks an endpoint, which no client gets past.
const unusableProvider = "unusable"

// usesLogin reports whether a client would have to log in. failed is why the server could not be examined.
func (e *examination) usesLogin(failed error) bool {
	target := e.target
	switch {
	case e.wide == nil || !target.IsRemote() || target.Socket() != "":
		return false
	case target.HasAuthorization() || e.survey.Connector.Options.OAuth.IsUnattended():
		return false // so the user has another way in
	}
	return e.wide.usedToken || failed != nil && failure.Explain(failed).Kind == failure.Auth
}

// examineLogin walks the steps that need no browser, and says which clients would stop at each.
func (e *examination) examineLogin(ctx context.Context) {
	quiet := connect.Watch{Tag: e.target.Entry.Name, OnWarning: func(connect.Warning) {}}
	steps, err := e.survey.Connector.ExamineLogin(ctx, e.target, quiet)
	if err != nil {
		e.add(finding{
			Rule: ruleLogin, Severity: diagnosis.Warning, Evidence: "observed",
			Message: "its login was not examined, since a request without a token fails: " + cause(err),
			Fix:     "answer such a request with 401 and a Bearer challenge",
		})
		return
	}
	for _, step := range steps {
		row := loginStep{Step: step.Name, Status: stepOK, Detail: step.Detail, Stops: []string{}}
		for _, fault := range step.Faults {
			f := e.loginFinding(step.Name, fault)
			e.add(f)
			row.Status = stepOdd
			row.Stops = append(row.Stops, without(f.Clients, row.Stops)...)
		}
		if len(row.Stops) > 0 {
			row.Status = stepStops
		}
		e.login = append(e.login, row)
	}
}

func (e *examination) loginFinding(step string, fault *oauth.Fault) finding {
	f := finding{
		Rule: ruleLogin, Severity: diagnosis.Warning, Evidence: "observed",
		Message: step + ": " + fault.Error(), Fix: loginFix(fault),
	}
	if len(e.target.OAuth.Endpoints) > 0 { // a client that is told them may discover nothing
		return f
	}
	for _, c := range e.observed() {
		if fault.Kind == unusableProvider {
			f.Clients = append(f.Clients, c.ID)
			f.Severity = diagnosis.Error
			f.Effect = diagnosis.Fails
		}
		if !slices.Contains(c.Agent.LoginStops, agents.Obstacle(fault.Kind)) {
			continue
		}
		evidence := observedIn(c)
		if len(f.Clients) > 0 {
			evidence = joinEvidence(f.Evidence, evidence)
		}
		f.Evidence = evidence
		f.Clients = append(f.Clients, c.ID)
		f.Severity = diagnosis.Error
		f.Effect = diagnosis.Fails
	}
	return f
}

func loginFix(fault *oauth.Fault) string {
	const ownClient = "register a client with the provider, and give its id to each agent, and to doctor as --client-id"
	fixes := map[agents.Obstacle]string{
		agents.NoChallenge:           `send WWW-Authenticate: Bearer resource_metadata="URL" with the 401`,
		agents.Forbidden:             "answer a request without a token with 401",
		agents.NoResourceMetadata:    "publish it at /.well-known/oauth-protected-resource",
		agents.BrokenMetadataLink:    "name the address at which the metadata is served",
		agents.OtherResource:         "state the URL that clients use, not the one behind a gateway",
		agents.NoIssuer:              "list the provider's issuer under authorization_servers",
		agents.NoIssuerMetadata:      "name the provider by its exact issuer URL",
		agents.OtherIssuer:           "name the issuer that the metadata states, as of one tenant; mcpcall takes --issuer",
		agents.UnstatedPKCE:          "list S256 under code_challenge_methods_supported; mcpcall takes --assume-pkce",
		agents.NoS256:                "offer PKCE with S256",
		agents.NoRegistration:        ownClient,
		agents.OnlyMetadataDocuments: ownClient,
		agents.NeedsDPoP:             "take Bearer tokens too",
	}
	if errors.Is(fault, oauth.ErrNoMetadata) {
		return "publish resource metadata, or give each agent a fixed credential in a header"
	}
	return cmp.Or(fixes[agents.Obstacle(fault.Kind)], "mend that step; --trace shows its requests")
}

// summary is not escaped.
func (s loginStep) summary() string {
	if len(s.Stops) > 0 {
		return affected(finding{Clients: s.Stops}) + " would stop here"
	}
	return s.Detail
}

func printLogin(out *render.Streams, steps []loginStep) {
	if len(steps) == 0 {
		return
	}
	out.Println("    Its login, as far as that needs no browser:")
	paint := map[string]func(string) string{stepOK: out.Style.Green, stepOdd: out.Style.Yellow, stepStops: out.Style.Red}
	for _, s := range steps {
		name := s.Step
		if s.summary() != "" {
			name = render.Pad(name, len("authorization server  ")) + render.Line(s.summary())
		}
		out.Println("      ", paint[s.Status](render.Pad(s.Status, len("stops  "))), name)
	}
}

func markdownLogin(steps []loginStep) string {
	if len(steps) == 0 {
		return ""
	}
	table := "\n| Step of its login | Status | Detail |\n|---|---|---|\n"
	for _, s := range steps {
		table += "| " + s.Step + " | " + s.Status + " | " + render.Markdown(s.summary()) + " |\n"
	}
	return table
}
