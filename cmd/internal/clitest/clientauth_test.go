package clitest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"math/big"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// authenticate returns who the client says it is, and how it proved that, or "".
func (a *authority) authenticate(r *http.Request) (id, method string) {
	id = r.PostFormValue("client_id")
	secret := r.PostFormValue("client_secret")
	assertion := r.PostFormValue("client_assertion")
	user, password, isBasic := r.BasicAuth()
	switch {
	case assertion != "":
		const jwtBearer = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
		isJWT := r.PostFormValue("client_assertion_type") == jwtBearer
		isOnlyProof := secret == "" && !isBasic
		if id == "signer" && isJWT && isOnlyProof {
			return id, a.verifyJWT(assertion, id)
		}
		return id, ""
	case isBasic && secret != "":
		return id, ""
	case isBasic:
		id, _ = url.QueryUnescape(user)
		secret, _ = url.QueryUnescape(password)
		method = "client_secret_basic"
	case secret != "":
		method = "client_secret_post"
	default:
		method = "none"
	}
	client, known := a.clients[id]
	switch {
	case id == "app":
		client = registration{secret: secretPrefix + "app+/=", method: method}
		known = true
	case id == "public", id == "", strings.HasPrefix(id, "https://"):
		client = registration{method: "none"}
		known = true
	}
	if !known || client.secret != secret || client.method != method {
		return id, ""
	}
	return id, method
}

// verifyJWT returns the algorithm of an assertion that is good and new, or "".
func (a *authority) verifyJWT(assertion, id string) string {
	parts := splitJWT(assertion)
	algorithm := gjson.GetBytes(parts[0], "alg").Str
	claims := gjson.ParseBytes(parts[1])
	signed := []byte(assertion[:strings.LastIndex(assertion, ".")])

	left := time.Until(time.Unix(claims.Get("exp").Int(), 0))
	isFresh := !a.isReplayed(claims) && left > 0 && left <= time.Hour
	namesClient := claims.Get("iss").Str == id && claims.Get("sub").Str == id
	namesIssuer := claims.Get("aud").Str == a.issuer
	if isFresh && namesClient && namesIssuer && isSignedBy(a.key, algorithm, signed, parts[2]) {
		return algorithm
	}
	return ""
}

// splitJWT returns the header, the claims and the signature.
func splitJWT(text string) (parts [3][]byte) {
	for i, part := range strings.SplitN(text, ".", len(parts)) {
		parts[i], _ = base64.RawURLEncoding.DecodeString(part)
	}
	return parts
}

func (a *authority) isReplayed(claims gjson.Result) bool {
	jti := "jti " + claims.Get("jti").Str
	_, isKnown := a.issued[jti]
	a.issued[jti] = issued{}
	return isKnown
}

// isSignedBy uses no JWT library, so that it shares no mistake with the client.
func isSignedBy(key crypto.PublicKey, algorithm string, signed, signature []byte) bool {
	digest := func(hash crypto.Hash) []byte {
		sum := hash.New()
		sum.Write(signed)
		return sum.Sum(nil)
	}
	switch key := key.(type) {
	case *rsa.PublicKey:
		err := rsa.VerifyPKCS1v15(key, crypto.SHA256, digest(crypto.SHA256), signature)
		return algorithm == "RS256" && err == nil
	case ed25519.PublicKey:
		return algorithm == "EdDSA" && ed25519.Verify(key, signed, signature)
	case *ecdsa.PublicKey:
		hashes := map[string]crypto.Hash{ // by algorithm and length of signature
			"ES256 64":  crypto.SHA256,
			"ES384 96":  crypto.SHA384,
			"ES512 132": crypto.SHA512,
		}
		hash, known := hashes[fmt.Sprint(algorithm, " ", len(signature))]
		half := len(signature) / 2
		r := new(big.Int).SetBytes(signature[:half])
		s := new(big.Int).SetBytes(signature[half:])
		return known && ecdsa.Verify(key, digest(hash), r, s)
	}
	return false
}
