package connect

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"mcpcall/cmd/internal/secret"
)

// tracingTransport shows the request line, the status line and the headers of
// each exchange. The session traces the bodies.
type tracingTransport struct {
	next     http.RoundTripper
	observer *observer
}

func (t tracingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.show(true, request.Method+" "+secret.Shown.MaskText(request.URL.String()), request.Header)
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.show(false, fmt.Sprintf("%s %s", response.Proto, response.Status), response.Header)
	}
	return response, err
}

func (t tracingTransport) show(outgoing bool, first string, header http.Header) {
	t.observer.header(outgoing, first)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if t.encodesSecret(value) {
				value = secret.Mask
			}
			t.observer.header(outgoing, "  "+name+": "+maskHeader(name, value))
		}
	}
}

// encodesSecret looks into an Mcp-Param header, whose base64 no mask would match.
func (t tracingTransport) encodesSecret(value string) bool {
	encoded, isEncoded := strings.CutPrefix(value, "=?base64?")
	if !isEncoded {
		return false
	}
	plain, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?="))
	return t.observer.secrets.Redact(string(plain)) != string(plain)
}

func maskHeader(name, value string) string {
	const enoughToTellApart = 8
	switch {
	case name == "Dpop": // a proof could be replayed
		return secret.Mask
	case secret.IsName(name):
		return strings.TrimSuffix(value, secret.WithoutScheme(value)) + secret.Mask
	case name == "Mcp-Session-Id" && len(value) > 2*enoughToTellApart: // a whole id is a credential
		return value[:enoughToTellApart] + secret.Mask
	case name == "Location" && !strings.Contains(value, "://"):
		return strings.TrimPrefix(secret.Shown.MaskText("://"+value), "://")
	}
	return secret.Shown.MaskText(value)
}
