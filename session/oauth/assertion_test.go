package oauth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/tidwall/gjson"
)

func curveKey(t *testing.T, curve elliptic.Curve) crypto.Signer {
	key, err := ecdsa.GenerateKey(curve, rand.Reader)
	wantError(t, err, "")
	return key
}

func decodeSegment(t *testing.T, segment string) string {
	text, err := base64.RawURLEncoding.DecodeString(segment)
	wantError(t, err, "")
	return string(text)
}

func TestAssertion(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	wantError(t, err, "")
	for algorithm, key := range map[string]crypto.Signer{
		"RS256": rsaKey,
		"EdDSA": ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
		"ES256": curveKey(t, elliptic.P256()),
		"ES384": curveKey(t, elliptic.P384()),
		"ES512": curveKey(t, elliptic.P521()),
	} {
		synctest.Test(t, func(t *testing.T) {
			signed, err := signAssertion(key, "app", "https://id.test")
			wantError(t, err, "")
			_, err = jwt.Parse(signed, func(*jwt.Token) (any, error) { return key.Public(), nil })
			wantError(t, err, "")

			segments := strings.Split(signed, ".")
			header := decodeSegment(t, segments[0])
			if header != `{"alg":"`+algorithm+`","typ":"JWT"}` {
				t.Errorf("%s has the header %s", algorithm, header)
			}
			claims := decodeSegment(t, segments[1])
			const format = `{"iss":"app","sub":"app","aud":"https://id.test","iat":%d,"exp":%d,"jti":%q}`
			now := time.Now().Unix()
			id := gjson.Get(claims, "jti").Str
			if id == "" || claims != fmt.Sprintf(format, now, now+300, id) {
				t.Errorf("%s has the claims %s", algorithm, claims)
			}
		})
	}
}

func TestAssertionNeedsASupportedKey(t *testing.T) {
	_, err := signAssertion(nil, "app", "https://id.test")
	wantError(t, err, ErrNoKey.Error())
	_, err = signAssertion(curveKey(t, elliptic.P224()), "app", "https://id.test")
	wantError(t, err, "the client key must be RSA, Ed25519, P-256, P-384 or P-521")
}
