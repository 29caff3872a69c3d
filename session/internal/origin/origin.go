// Package origin decides whether two URLs may share a credential.
package origin

import (
	"net/url"
	"strings"
)

// Of returns a URL's scheme, host and port in one spelling.
func Of(address *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}
