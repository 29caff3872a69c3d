package oauth

import (
	"context"
	"errors"
	"fmt"

	"mcpcall/session/transport"
)

// Examine walks the steps of a login that need no browser and register nothing. refused is
// the server's answer to a request without a token, or nil if it took that. Examine heeds
// neither Config.Settings nor a stored login, and goes on past a fault where it can.
func (t *Transport) Examine(ctx context.Context, refused *transport.ReplyError) []Step {
	f := &flow{Transport: t, address: t.server, isTolerant: true}
	if refused != nil {
		f.asked = parseChallenge(refused.Status, refused.Header)
	}
	found, err := f.discover(ctx)
	if err != nil {
		return f.failure(err).Steps
	}
	if err := f.checkAuthorization(found); err != nil {
		return f.failure(err).Steps
	}
	f.examineRegistration(found)
	if f.needsDPoP(found) {
		f.begin(stepToken)
		f.note(&Fault{Kind: faultNeedsDPoP, Err: errors.New("the server takes only tokens that DPoP binds to a key")})
	}
	return f.steps
}

func (f *flow) examineRegistration(found provider) {
	f.begin(stepRegistration)
	switch {
	case f.config.ClientID != "":
		f.current().Detail = "not needed, since a client id is given"
	case found.RegistrationEndpoint != "":
		f.current().Detail = "offered at " + found.RegistrationEndpoint + "; not tried"
		if _, err := f.endpoint(found.RegistrationEndpoint); err != nil {
			f.note(&Fault{Err: err})
		}
	case found.TakesMetadataURL:
		f.note(&Fault{Kind: faultOnlyDocuments, Err: fmt.Errorf("%w, but takes client metadata documents", ErrNoClient)})
	default:
		f.note(&Fault{Kind: faultNoRegistration, Err: ErrNoClient})
	}
}
