package connect

import (
	"cmp"
	"context"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/textfile"
)

// maxPEMFile bounds a file of keys or certificates.
const maxPEMFile = 16 << 20

// TLSOptions say which certificates are trusted, and which is shown.
type TLSOptions struct {
	CAFile   string
	Insecure bool
	CertFile string
	KeyFile  string // "" if the key is in CertFile
}

// Config reads the options' files, if they name any.
func (o TLSOptions) Config() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: o.Insecure}
	var err error
	if o.CAFile != "" {
		config.RootCAs, err = readRoots(o.CAFile)
	}
	if err == nil && o.CertFile != "" {
		var own tls.Certificate
		own, err = o.readCertificate()
		config.Certificates = []tls.Certificate{own}
	}
	return config, err
}

func readPEM(path string, limit int) (string, error) {
	text, err := textfile.Read(path, limit)
	if binary, ok := errors.AsType[*textfile.Error](err); ok && binary.Line > 0 {
		binary.Fix = "it must be PEM; if it is DER, convert it with openssl x509 or openssl pkey, and -inform der"
	}
	return text, err
}

func readRoots(path string) (*x509.CertPool, error) {
	text, err := readPEM(path, maxPEMFile)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(text)) {
		return nil, noCertificateError(path)
	}
	return roots, nil
}

func noCertificateError(path string) *textfile.Error {
	return &textfile.Error{File: path, Cause: "holds no certificate", Fix: "it must be PEM, with a BEGIN CERTIFICATE line"}
}

func (o TLSOptions) readCertificate() (tls.Certificate, error) {
	var own tls.Certificate
	for _, suffix := range []string{".p12", ".pfx"} {
		if strings.HasSuffix(strings.ToLower(o.CertFile), suffix) {
			const fix = "make PEM of it with: openssl pkcs12 -in FILE -out client.pem -nodes"
			return own, &textfile.Error{File: o.CertFile, Cause: "PKCS #12 cannot be read", Fix: fix}
		}
	}
	text, err := readPEM(o.CertFile, maxPEMFile)
	if err != nil {
		return own, err
	}
	var chain []*x509.Certificate
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			chain = append(chain, certificate)
		}
	}
	if len(chain) == 0 {
		return own, noCertificateError(o.CertFile)
	}
	key := privateKeyIn(text)
	if o.KeyFile != "" {
		key, err = ReadPrivateKey(o.KeyFile)
	} else if key == nil {
		err = noKeyError(o.CertFile, "give it with --key FILE; ")
	}
	if err != nil {
		return own, err
	}
	public, _ := key.Public().(interface{ Equal(crypto.PublicKey) bool }) // every key that is parsed has it
	for _, certificate := range chain {
		if own.PrivateKey == nil && public.Equal(certificate.PublicKey) { // it goes first, wherever it stands
			own.PrivateKey = key
			own.Certificate = append([][]byte{certificate.Raw}, own.Certificate...)
		} else {
			own.Certificate = append(own.Certificate, certificate.Raw)
		}
	}
	if own.PrivateKey == nil {
		cause := "its key is not that of the certificate in " + o.CertFile
		return own, &textfile.Error{File: cmp.Or(o.KeyFile, o.CertFile), Cause: cause, Fix: "give --key the right one"}
	}
	return own, nil
}

// ReadPrivateKey reads the file of --key or --client-key.
func ReadPrivateKey(path string) (crypto.Signer, error) {
	const maxKeyFile = 1 << 20
	text, err := readPEM(path, maxKeyFile)
	if err != nil {
		return nil, err
	}
	if key := privateKeyIn(text); key != nil {
		return key, nil
	}
	return nil, noKeyError(path, "")
}

func noKeyError(path, firstFix string) error {
	return &textfile.Error{
		File:  path,
		Cause: "holds no private key that can be read",
		Fix:   firstFix + "it must be PEM, with a BEGIN PRIVATE KEY line and no passphrase",
	}
}

// privateKeyIn passes over the parameters or certificates that openssl may put before a key.
func privateKeyIn(text string) crypto.Signer {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
			return key
		}
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return key
		}
		key, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if signer, ok := key.(crypto.Signer); ok {
			return signer
		}
	}
	return nil
}

// certificateTransport says so when a server asks for a client certificate and then ends
// the connection. In TLS 1.3 that comes after the handshake, and often as a bare reset.
type certificateTransport struct {
	base        *http.Transport
	own         *tls.Certificate // nil if there is none to show
	hasAnswered atomic.Bool      // a host that asked has answered too
}

// handshake is what a request's context carries to the TLS handshake that it causes.
type handshake struct{ wasAsked atomic.Bool }

type (
	handshakeKey struct{}
	// anonymousKey marks a request that a redirect has led to another origin.
	anonymousKey struct{}
)

func newCertificateTransport(base *http.Transport) *certificateTransport {
	t := &certificateTransport{base: base}
	config := base.TLSClientConfig
	if len(config.Certificates) > 0 {
		t.own = &config.Certificates[0]
	}
	config.GetClientCertificate = func(asked *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		ctx := asked.Context()
		if started, ok := ctx.Value(handshakeKey{}).(*handshake); ok {
			started.wasAsked.Store(true)
		}
		// As in curl it is shown whichever authorities the server names, since that list is often wrong.
		return cmp.Or(t.certificateFor(ctx), &tls.Certificate{}), nil
	}
	return t
}

func (t *certificateTransport) certificateFor(ctx context.Context) *tls.Certificate {
	if ctx.Value(anonymousKey{}) != nil {
		return nil
	}
	return t.own
}

func (t *certificateTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return t.base.RoundTrip(request)
	}
	ctx := request.Context()
	started := &handshake{}
	response, err := t.base.RoundTrip(request.WithContext(context.WithValue(ctx, handshakeKey{}, started)))
	if !started.wasAsked.Load() {
		return response, err
	}
	if err == nil {
		t.hasAnswered.Store(true)
	}
	if err == nil || t.hasAnswered.Load() || errors.Is(err, context.Cause(ctx)) {
		return response, err
	}
	return nil, failure.RefusedCertificate(request.URL.Host, t.certificateFor(ctx) != nil, err)
}
