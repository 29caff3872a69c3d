package clitest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The JWTs that the authority takes. It does not look into them.
const (
	workloadJWT = secretPrefix + "work.load."
	userJWT     = secretPrefix + "id.token.user"
)

// assertedGrant returns what the assertion of a JWT-bearer grant is good for.
func (a *authority) assertedGrant(r *http.Request, client string) (grant issued, isValid bool) {
	assertion := r.PostFormValue("assertion")
	if name, isWorkload := strings.CutPrefix(assertion, workloadJWT); isWorkload {
		grant = issued{kind: "workload-" + name, resource: r.PostFormValue("resource"), scope: r.PostFormValue("scope")}
		grant.client = client
		return grant, true
	}
	grant = a.issued[assertion]
	return grant, grant.kind == "jag"
}

// exchange plays the company's identity provider, where the client "app" is "public".
func (a *authority) exchange(w http.ResponseWriter, r *http.Request, client string) {
	const assertionType = "urn:ietf:params:oauth:token-type:id-jag"
	form := r.PostForm
	isIDToken := form.Get("subject_token_type") == "urn:ietf:params:oauth:token-type:id_token"
	isWhole := isIDToken && form.Get("requested_token_type") == assertionType && form.Get("audience") == a.issuer
	if !isWhole || form.Get("subject_token") != userJWT {
		a.event("invalid_grant exchange")
		sendJSON(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
		return
	}
	a.event("exchange %s [%s]", client, form.Get("scope"))
	assertion := a.issue("jag", issued{client: "public", resource: form.Get("resource"), scope: form.Get("scope")})
	const reply = `{"token_type":"N_A","issued_token_type":%q,"access_token":%q}`
	sendJSON(w, http.StatusOK, fmt.Sprintf(reply, assertionType, assertion))
}

// proofKey returns the key of a DPoP proof that is good and new, or else the error to answer with.
// nonce is the one that the receiver wants, if the setting says so.
func (a *authority) proofKey(w http.ResponseWriter, r *http.Request, accessToken, nonce string) (key, problem string) {
	proof := r.Header.Get("DPoP")
	parts := splitJWT(proof)
	header, claims := gjson.ParseBytes(parts[0]), gjson.ParseBytes(parts[1])
	key = header.Get("jwk.x").Str
	x, _ := base64.RawURLEncoding.DecodeString(key)
	y, _ := base64.RawURLEncoding.DecodeString(header.Get("jwk.y").Str)
	public, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{4}, x, y))
	if err != nil || header.Get("typ").Str != "dpop+jwt" || header.Get("jwk.d").Exists() {
		return "", "invalid_dpop_proof"
	}
	a.clientSecrets = append(a.clientSecrets, proof)
	hash := ""
	if accessToken != "" {
		sum := sha256.Sum256([]byte(accessToken))
		hash = base64.RawURLEncoding.EncodeToString(sum[:])
	}
	isForRequest := claims.Get("htm").Str == r.Method && claims.Get("htu").Str == "http://"+r.Host+r.URL.Path
	isSigned := isSignedBy(public, header.Get("alg").Str, []byte(proof[:strings.LastIndex(proof, ".")]), parts[2])
	if !isSigned || !isForRequest || claims.Get("ath").Str != hash || a.isReplayed(claims) {
		return "", "invalid_dpop_proof"
	}
	switch a.settings["dpop"] {
	case "endless":
		nonce += claims.Get("jti").Str
		fallthrough
	case "nonce":
		w.Header().Set("DPoP-Nonce", nonce)
		if claims.Get("nonce").Str != nonce {
			return "", "use_dpop_nonce"
		}
	}
	return key, ""
}
