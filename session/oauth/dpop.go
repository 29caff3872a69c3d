package oauth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"mcpcall/session/internal/origin"
)

// DPoP (RFC 9449) binds a token to a key, with which each request is then signed.
const (
	schemeDPoP  = "DPoP"
	nonceHeader = "DPoP-Nonce"
	// reasonNonce is the error by which a server asks for a proof with its nonce.
	reasonNonce = "use_dpop_nonce"
	// maxNonceRetries allows for a nonce that runs out just as it is used.
	maxNonceRetries = 2
)

// proofKey is the private scalar of a P-256 key, or empty for a grant that is not bound.
type proofKey string

func newProofKey(found provider) (proofKey, error) {
	if len(found.ProofAlgorithms) > 0 && !slices.Contains(found.ProofAlgorithms, "ES256") {
		const format = "%s takes DPoP proofs only with %s, and mcpcall signs them with ES256"
		return "", fmt.Errorf(format, found.Issuer, strings.Join(found.ProofAlgorithms, ", "))
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	scalar, err := key.Bytes()
	return proofKey(base64.RawURLEncoding.EncodeToString(scalar)), err
}

func (k proofKey) parse() (*ecdsa.PrivateKey, error) {
	scalar, err := base64.RawURLEncoding.DecodeString(string(k))
	if err != nil {
		return nil, errors.New("the DPoP key is damaged")
	}
	return ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar)
}

type proofClaims struct {
	jwt.RegisteredClaims `json:"-"` // supplies the methods of jwt.Claims

	ID        string `json:"jti"`
	Method    string `json:"htm"`
	Address   string `json:"htu"`
	IssuedAt  int64  `json:"iat"`
	TokenHash string `json:"ath,omitempty"`
	Nonce     string `json:"nonce,omitempty"`
}

// sign gives a request a new proof. accessToken is "" for a request to the token endpoint.
func (k proofKey) sign(request *http.Request, accessToken, nonce string) error {
	key, err := k.parse()
	if err != nil {
		return err
	}
	point, err := key.PublicKey.Bytes() // a tag, and then both coordinates
	if err != nil {
		return err
	}
	claims := proofClaims{
		ID:       rand.Text(),
		Method:   request.Method,
		Address:  origin.Of(request.URL) + "/" + strings.TrimPrefix(request.URL.EscapedPath(), "/"),
		IssuedAt: time.Now().Unix(),
		Nonce:    nonce,
	}
	if accessToken != "" {
		claims.TokenHash = digest(accessToken)
	}
	proof := jwt.NewWithClaims(jwt.SigningMethodES256, claims)
	proof.Header["typ"] = "dpop+jwt"
	proof.Header["jwk"] = map[string]string{
		"kty": "EC",
		"crv": "P-256",
		"x":   base64.RawURLEncoding.EncodeToString(point[1:33]),
		"y":   base64.RawURLEncoding.EncodeToString(point[33:]),
	}
	signed, err := proof.SignedString(key)
	request.Header.Set(schemeDPoP, signed)
	return err
}

// digest is the hash that both PKCE and DPoP take.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// nonces holds the latest nonce of the MCP server, under "", and of each token endpoint.
type nonces struct {
	mu     sync.Mutex
	latest map[string]string
}

func (n *nonces) of(endpoint string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.latest[endpoint]
}

// take keeps a response's nonce, and reports whether it is another than the one that was sent.
func (n *nonces) take(endpoint, sent string, header http.Header) (isNew bool) {
	nonce := header.Get(nonceHeader)
	if nonce == "" || nonce == sent {
		return false
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.latest == nil {
		n.latest = map[string]string{}
	}
	n.latest[endpoint] = nonce
	return true
}
