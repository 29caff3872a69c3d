package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
)

// redeem fills in g's tokens for the authorization code in form, and stores them.
func (t *Transport) redeem(ctx context.Context, g *grant, form url.Values) error {
	store := t.config.Store
	var requestErr error
	err := store.locked(ctx, func(stored []grant) error {
		return store.spend(ctx, stored, func(ctx context.Context) []grant {
			requestErr = t.requestToken(ctx, g, form)
			if requestErr != nil {
				return nil
			}
			return put(stored, *g)
		})
	})
	return cmp.Or(requestErr, err)
}

// refresh renews a stale grant, under the store's lock: a refresh token may
// work only once, so of two runs one must use what the other got. It needs t.mu.
func (t *Transport) refresh(ctx context.Context, stale grant, tried *attempts) error {
	store := t.config.Store
	var renewErr error
	renewed := stale
	renew := func(ctx context.Context) {
		tried.refresh = true // taking what another run got does not count
		t.reportSecrets(renewed)
		form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {renewed.RefreshToken}}
		answer := renewed
		renewErr = t.requestToken(ctx, &answer, form)
		// The old refresh token is spent even if the access token is of no use.
		renewed.RefreshToken = answer.RefreshToken
		if renewErr == nil {
			renewed = answer
		}
	}
	renewStored := func(stored []grant) error {
		i := slices.IndexFunc(stored, stale.isSame)
		if i < 0 {
			renewed = grant{} // logged out meanwhile
			return nil
		}
		renewed = stored[i]
		stillStale := renewed.AccessToken == stale.AccessToken || renewed.isExpired()
		if !stillStale || renewed.RefreshToken == "" {
			return nil
		}
		return store.spend(ctx, stored, func(ctx context.Context) []grant {
			renew(ctx)
			if renewErr != nil && renewed.RefreshToken == stored[i].RefreshToken {
				return nil
			}
			stored[i] = renewed
			return stored
		})
	}
	if t.config.isUnattended() || store == "" {
		renew(context.WithoutCancel(ctx))
	} else if err := store.locked(ctx, renewStored); err != nil {
		return err
	}

	t.grants = slices.DeleteFunc(t.grants, stale.isSame)
	refusedErr, isRefused := errors.AsType[*refusedError](renewErr)
	switch {
	case renewErr == nil:
		t.grants = append(t.grants, renewed)
	case isRefused && refusedErr.isPermanent():
		t.config.OnWarning("the stored login could not be renewed: " + refusedErr.Error())
		// The next login still needs the grant's issuer and scopes.
		stale.AccessToken = ""
		stale.RefreshToken = ""
		t.grants = append(t.grants, stale)
	default:
		stale.RefreshToken = renewed.RefreshToken
		t.grants = append(t.grants, stale)
		return &Error{Err: fmt.Errorf("%w: %w", ErrRenewal, renewErr)}
	}
	return nil
}
