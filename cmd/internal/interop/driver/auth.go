//go:build interop

package main

import (
	"log"
	"net/http"
	"os"
	"strings"
)

// authFlags returns what a user would type who was given the scenario's
// credentials, and sets the variables that go with them.
func (c client) authFlags(scenario string) []string {
	if !strings.HasPrefix(scenario, "auth/") {
		return nil
	}
	// The suite expects this document's address as the client id, and never fetches it.
	flags := []string{"--login", "--client-metadata-url", "https://conformance-test.local/client-metadata.json"}
	if strings.HasPrefix(scenario, "auth/client-credentials") {
		flags = []string{"--client-credentials"}
	}
	if signed := c.given.Get("valid_jwt").Str; signed != "" {
		check(os.WriteFile("identity.jwt", []byte(signed), 0o600))
		flags = []string{"--jwt-bearer", "identity.jwt"}
	}
	if signed := c.given.Get("idp_id_token").Str; signed != "" {
		check(os.WriteFile("identity.jwt", []byte(signed), 0o600))
		flags = []string{"--id-token", "identity.jwt", "--idp", c.given.Get("idp_issuer").Str}
		flags = append(flags, "--idp-client-id", c.given.Get("idp_client_id").Str)
	}
	if id := c.given.Get("client_id").Str; id != "" {
		flags = append(flags, "--client-id", id)
	}
	check(os.Setenv("BROWSER", "driver browse"))
	check(os.Setenv("MCPCALL_CLIENT_SECRET", c.given.Get("client_secret").Str))
	if key := c.given.Get("private_key_pem").Str; key != "" {
		check(os.WriteFile("key.pem", []byte(key), 0o600))
		flags = append(flags, "--client-key", "key.pem")
	}
	return flags
}

// browse stands in for a user who agrees to everything: it follows redirects.
func browse(address string) {
	response, err := http.Get(address)
	check(err)
	_ = response.Body.Close()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
