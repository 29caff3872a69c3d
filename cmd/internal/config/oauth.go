package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/variable"
	"mcpcall/cmd/internal/wordlist"
)

// OAuth is what an entry says of its login, in whichever client's spelling.
type OAuth struct {
	ClientID     string
	ClientSecret string
	SecretLine   int
	MetadataURL  string
	Scopes       []string
	Resource     string
	// Callback is the redirect URI: the entry's own, or for a registered client its program's.
	// CallbackPort, unless it is 0, wins over the port in that.
	Callback     string
	CallbackPort int
	// Endpoints names the fields that point to the provider, which mcpcall discovers itself.
	Endpoints []string

	line int
	err  *textfile.Error // it fails only a login
}

// readOAuth reads the object "oauth" or "auth", and the fields that some clients put beside it.
// They all stay among Fields, so that a lock covers them.
func (e *Entry) readOAuth(server node) {
	var beside []node
	for _, name := range []string{"scopes", "oauthScopes", "oauth_resource", "client_id"} {
		beside = append(beside, server.get(name))
	}
	isOwnCallback := false
	for _, member := range slices.Concat(beside, server.get("auth").members(), server.get("oauth").members()) {
		if !member.isSet() {
			continue
		}
		e.OAuth.line = member.line
		name := fold(member.name)
		switch {
		case name == "clientid":
			e.OAuth.ClientID = e.oauthText(member)
		case name == "clientsecret":
			e.OAuth.ClientSecret = e.oauthText(member)
			e.OAuth.SecretLine = member.line
		case name == "clientmetadataurl":
			e.OAuth.MetadataURL = e.oauthText(member)
		case name == "oauthresource":
			e.OAuth.Resource = e.oauthText(member)
		case wordlist.Has("scope scopes oauthscopes", name):
			e.readScopes(member)
		case name == "callbackport":
			e.readCallbackPort(member)
		case name == "redirecturi", name == "callbackurl":
			e.OAuth.Callback = e.oauthText(member)
			isOwnCallback = e.OAuth.Callback != ""
		case wordlist.Has("authservermetadataurl authorizationurl tokenurl registrationurl", name):
			e.OAuth.Endpoints = append(e.OAuth.Endpoints, member.name)
		}
	}
	switch {
	case isOwnCallback && hasPort(e.OAuth.Callback):
		e.OAuth.CallbackPort = 0
	case !isOwnCallback && e.OAuth.ClientID != "":
		e.OAuth.Callback = e.Format().OAuth.Callback
	}
}

func hasPort(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Port() != ""
}

func (e *Entry) oauthText(value node) string {
	if !value.isScalar() {
		cause := fmt.Sprintf("%s is %s, where text belongs", value.name, value.kind)
		e.OAuth.err = e.errorAt(value.line, cause, "write it as one value in double quotes")
		return ""
	}
	e.noteVariables(value.text, value.line, inValue)
	for found := range variable.References(value.text) {
		if e.Format().OAuth.IsLiteral && found.Syntax.In(e.Format().Expands) {
			e.note(value.line, e.Client+" expands no variable in "+value.name, "write the value out")
		}
	}
	return strings.TrimSpace(value.text)
}

func (e *Entry) readScopes(field node) {
	if field.kind != list {
		e.OAuth.Scopes = []string{e.oauthText(field)}
		return
	}
	if e.Format().OAuth.RefusesScopeList {
		e.noteRefusal(field.line, e.Client+" refuses a list as "+field.name, "write one text, with spaces between the scopes")
	}
	e.OAuth.Scopes = nil
	for _, scope := range field.children {
		scope.name = "an item of " + field.name
		e.OAuth.Scopes = append(e.OAuth.Scopes, e.oauthText(scope))
	}
}

func (e *Entry) readCallbackPort(field node) {
	port, err := strconv.ParseUint(field.text, 10, 16)
	if err != nil {
		e.OAuth.err = e.errorAt(field.line, field.name+" is no port", "write a number from 1 to 65535")
	}
	e.OAuth.CallbackPort = int(port)
}

// oauth expands the login's settings. Their failure is not the launch's, which may need no login.
func (x *expander) oauth() (OAuth, *textfile.Error) {
	own := x.entry.OAuth
	if x.err != nil || own.err != nil {
		return OAuth{}, own.err
	}
	for _, text := range []*string{&own.ClientID, &own.ClientSecret, &own.MetadataURL, &own.Resource, &own.Callback} {
		*text = x.value(*text, own.line, inValue)
	}
	own.Scopes = strings.Fields(x.value(strings.Join(own.Scopes, " "), own.line, inValue))
	if own.ClientSecret != "" {
		x.secrets = append(x.secrets, own.ClientSecret)
	}
	failed, _ := errors.AsType[*textfile.Error](x.err)
	x.err = nil
	return own, failed
}
