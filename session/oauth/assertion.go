package oauth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const assertionLifetime = 5 * time.Minute

// assertionClaims are the claims of a client assertion (RFC 7523). They have
// their own fields because jwt.RegisteredClaims writes aud as an array, and
// some authorization servers accept only a string.
type assertionClaims struct {
	jwt.RegisteredClaims `json:"-"` // supplies the methods of jwt.Claims

	Issuer    string `json:"iss"`
	Subject   string `json:"sub"`
	Audience  string `json:"aud"`
	IssuedAt  int64  `json:"iat"`
	ExpiresAt int64  `json:"exp"`
	ID        string `json:"jti"`
}

// signAssertion returns the JWT by which a client proves that it has its key.
func signAssertion(key crypto.Signer, clientID, issuer string) (string, error) {
	if key == nil {
		return "", ErrNoKey
	}
	method, err := signingMethod(key)
	if err != nil {
		return "", err
	}
	now := time.Now()
	claims := assertionClaims{
		Issuer:    clientID,
		Subject:   clientID,
		Audience:  issuer,
		IssuedAt:  now.Unix(),
		ExpiresAt: now.Add(assertionLifetime).Unix(),
		ID:        rand.Text(),
	}
	return jwt.NewWithClaims(method, claims).SignedString(key)
}

func signingMethod(key crypto.Signer) (jwt.SigningMethod, error) {
	switch key := key.(type) {
	case *rsa.PrivateKey:
		return jwt.SigningMethodRS256, nil
	case ed25519.PrivateKey:
		return jwt.SigningMethodEdDSA, nil
	case *ecdsa.PrivateKey:
		switch key.Params().BitSize {
		case 256:
			return jwt.SigningMethodES256, nil
		case 384:
			return jwt.SigningMethodES384, nil
		case 521:
			return jwt.SigningMethodES512, nil
		}
	}
	return nil, errors.New("the client key must be RSA, Ed25519, P-256, P-384 or P-521")
}
