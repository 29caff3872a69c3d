package oauth

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcpcall/session/internal/origin"
)

// expiryMargin keeps a token from expiring on its way to the server.
const expiryMargin = 10 * time.Second

// grant is one login: what an issuer gave for a resource.
type grant struct {
	Issuer        string    `json:"issuer"`
	Resource      string    `json:"resource"`
	Server        string    `json:"server"` // the URL that was logged in to
	TokenEndpoint string    `json:"tokenEndpoint"`
	Client        client    `json:"client"`
	Scopes        []string  `json:"scopes,omitempty"`
	AccessToken   string    `json:"accessToken"`
	RefreshToken  string    `json:"refreshToken,omitempty"`
	Expiry        time.Time `json:"expiry,omitzero"`

	Settings Settings `json:"settings,omitzero"`
	// Defaults are those that the login was made with, but for their scopes.
	Defaults Settings `json:"defaults,omitzero"`
	// DPoPKey signs the requests for tokens, and if IsBound those that use them too.
	DPoPKey proofKey `json:"dpopKey,omitempty"`
	IsBound bool     `json:"dpopBound,omitempty"`
}

// fitsVersion1 reports whether a store of that version can hold all of the grant.
func (g grant) fitsVersion1() bool {
	return g.settings().isZero() && g.DPoPKey == "" && !g.Client.IsSelfRegistered
}

func (g grant) settings() Settings { return g.Settings.over(g.Defaults) }

func (g grant) scheme() string {
	if g.IsBound {
		return schemeDPoP
	}
	return schemeBearer
}

// resourceParameter returns what the provider is told that the token is for, or "".
func (g grant) resourceParameter() string {
	chosen := g.settings().Resource
	if chosen == NoResource {
		return ""
	}
	return cmp.Or(chosen, g.Resource)
}

// audience returns whom an assertion for the provider is addressed to. That is never an
// issuer on another origin, where the provider could use the assertion itself.
func (g grant) audience() string {
	stated, statedErr := url.Parse(g.Settings.Issuer)
	own, ownErr := url.Parse(g.Issuer)
	isTemplate := strings.Contains(g.Settings.Issuer, "{")
	if statedErr != nil || ownErr != nil || isTemplate || origin.Of(stated) != origin.Of(own) {
		return g.Issuer
	}
	return g.Settings.Issuer
}

func (g grant) isExpired() bool { return !g.Expiry.IsZero() && time.Until(g.Expiry) < expiryMargin }

func (g grant) isDamaged() bool {
	if g.DPoPKey != "" || g.IsBound {
		if _, err := g.DPoPKey.parse(); err != nil {
			return true
		}
	}
	return g.Issuer == "" || g.Resource == ""
}

func (g grant) isSame(other grant) bool {
	return g.Issuer == other.Issuer && g.Resource == other.Resource
}

// find returns the grant whose resource covers an address, or the zero grant. Of
// several it takes the login to that very address, else the narrowest resource.
func find(grants []grant, address *url.URL) grant {
	var best grant
	for _, each := range grants {
		switch {
		case !covers(each.Resource, address):
		case each.Server == canonical(address):
			return each
		case len(each.Resource) >= len(best.Resource):
			best = each
		}
	}
	return best
}

// put adds a grant. It also replaces another issuer's for the same server, which
// has just said whose tokens it takes.
func put(grants []grant, next grant) []grant {
	isReplaced := func(old grant) bool { return old.isSame(next) || old.Server == next.Server }
	return append(slices.DeleteFunc(grants, isReplaced), next)
}
