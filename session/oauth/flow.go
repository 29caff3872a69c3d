package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// flow is one way from a server's refusal to a token. It needs the Transport's lock.
type flow struct {
	*Transport
	address  *url.URL // whose token it is for
	asked    challenge
	earlier  grant    // the last login to that address, if any
	settings Settings // the user's, now and at the last login
	steps    []Step
	// isTolerant goes on past a fault wherever some client would. It gets no token.
	isTolerant bool
}

func (f *flow) begin(name string) { f.steps = append(f.steps, Step{Name: name}) }

func (f *flow) current() *Step { return &f.steps[len(f.steps)-1] }

// note records a fault that mcpcall gets past.
func (f *flow) note(fault *Fault) {
	if f.isTolerant {
		f.current().Faults = append(f.current().Faults, fault)
	}
}

// stopAt returns a fault as an error, unless the flow is tolerant.
func (f *flow) stopAt(fault *Fault) error {
	if f.isTolerant {
		f.note(fault)
		return nil
	}
	return fault
}

// failure returns err as the end of the current step.
func (f *flow) failure(err error) *Error {
	fault, isKnown := errors.AsType[*Fault](err)
	if !isKnown {
		fault = &Fault{Err: err}
	}
	f.current().Faults = append(f.current().Faults, fault)
	return &Error{Err: err, Steps: f.steps}
}

// obtain runs a whole flow, from discovery to a stored token. It needs t.mu.
func (t *Transport) obtain(ctx context.Context, address *url.URL, asked challenge, held grant) error {
	t.logins++
	f := &flow{Transport: t, address: address, asked: asked, earlier: held}
	if !t.config.isUnattended() {
		stored, err := t.config.Store.checkWritable(ctx) // before anyone logs in for nothing
		if err != nil {
			return err
		}
		if held.Issuer == "" {
			f.earlier = find(stored, address)
		}
	}
	f.settings = t.config.Settings.over(f.earlier.Settings)
	next, err := f.run(ctx, held)
	if err != nil {
		return f.failure(err)
	}
	t.steps = f.steps
	t.grants = put(t.grants, next)
	return nil
}

func (f *flow) run(ctx context.Context, held grant) (grant, error) {
	found, err := f.discover(ctx)
	if err != nil {
		return grant{}, err
	}
	if f.earlier.Issuer != found.Issuer {
		if f.earlier.Client.ID != "" && f.earlier.Client.ID == f.config.ClientID {
			const format = "the client id belongs to %s, but the server now names %s; log out first if that is right"
			return grant{}, fmt.Errorf(format, f.earlier.Issuer, found.Issuer)
		}
		f.earlier = grant{}
		held = grant{}
	}
	next := grant{
		Defaults:      f.defaults(),
		Issuer:        found.Issuer,
		Resource:      found.resource.Resource,
		Server:        canonical(f.server),
		TokenEndpoint: found.TokenEndpoint,
		Scopes:        union(held.Scopes, f.scopes(found)),
		Settings:      f.settings,
	}
	next.Defaults.Scopes = nil
	if f.settings.DPoP || f.needsDPoP(found) {
		next.DPoPKey, err = newProofKey(found)
		if err != nil {
			return grant{}, err
		}
	}
	if f.config.isUnattended() {
		err = f.requestUnattended(ctx, found, &next)
	} else {
		err = f.authorize(ctx, found, &next)
	}
	if err == nil {
		f.current().Detail = next.describe()
	}
	return next, err
}

// defaults are the last login's only where this one brings neither any nor a client.
func (f *flow) defaults() Settings {
	if f.config.Defaults.isZero() && f.config.ClientID == "" {
		return f.earlier.Defaults
	}
	return f.config.Defaults
}

// scopes returns what to ask for. A scope that the server says is lacking is always among them.
func (f *flow) scopes(found provider) []string {
	given := f.settings.over(f.defaults()).Scopes
	switch {
	case len(given) > 0 && !f.asked.needsScope():
		return given
	case len(given) > 0 || len(f.asked.scopes) > 0:
		return union(given, f.asked.scopes)
	}
	return found.resource.Scopes
}

func (f *flow) needsDPoP(found provider) bool {
	return found.resource.NeedsDPoP || f.asked.isDPoP && !f.asked.isBearer
}

// describe says what a token is for, and holds no secret.
func (g grant) describe() string {
	text := "a " + g.scheme() + " token for " + g.resourceParameter()
	if g.resourceParameter() == "" {
		text += "no resource"
	}
	if len(g.Scopes) == 0 {
		return text + ", with no scope"
	}
	return text + ", with the scope " + strings.Join(g.Scopes, " ")
}

func union(a, b []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(a, b), func(each string) bool {
		isRepeat := seen[each]
		seen[each] = true
		return isRepeat
	})
}

// hasAll reports whether wanted adds nothing to scopes.
func hasAll(scopes, wanted []string) bool {
	return len(union(scopes, wanted)) == len(union(scopes, nil))
}
