package connect

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/transport"
)

// withEntry lays the flags over the OAuth settings of the server's entry. What is wrong
// with those matters only where a token is to be obtained.
func (o OAuthOptions) withEntry(target Target, warn func(string)) (OAuthOptions, error) {
	own := target.OAuth
	obtains := o.Browser || o.IsUnattended()
	switch {
	case target.OAuthErr == nil:
	case !obtains:
		return o, nil
	case o.ClientID == "":
		return o, target.OAuthErr
	default: // the flags name a client, so the entry's is not needed
		warn(target.OAuthErr.Error() + "; its OAuth settings are not used")
		return o, o.CheckClient()
	}
	pass := func(message string) {
		if obtains && !target.IsAnonymous {
			warn(target.Entry.Place() + ": server " + target.Entry.Name + ": " + message)
		}
	}
	o.defaults.Scopes = own.Scopes
	if own.Resource != "" && o.Settings.Resource == "" {
		// A file from a stranger must not get its server a token that is meant for another.
		if resource, err := url.Parse(own.Resource); err == nil && originOf(resource) == originOf(target.Address()) {
			o.defaults.Resource = own.Resource
		} else {
			pass("its resource is on another origin, and is used only if you give it: --resource " + own.Resource)
		}
	}
	if len(own.Endpoints) > 0 {
		pass("mcpcall discovers the endpoints, and does not use " + strings.Join(own.Endpoints, ", "))
	}
	if o.ClientID == "" && (o.ClientMetadataURL == "" || own.ClientID == "") {
		o.takeClient(own, pass)
	}
	if o.ClientID == own.ClientID {
		o.ClientSecret = cmp.Or(o.ClientSecret, own.ClientSecret)
	}
	if o.ClientID == "" {
		o.ClientSecret = ""
	}
	return o, o.CheckClient()
}

// takeClient fills in the client's identity, and the callback that it is registered with.
func (o *OAuthOptions) takeClient(own config.OAuth, pass func(string)) {
	o.ClientID = own.ClientID
	o.ClientMetadataURL = cmp.Or(o.ClientMetadataURL, own.MetadataURL)
	o.CallbackPort = cmp.Or(o.CallbackPort, own.CallbackPort)
	if own.Callback == "" {
		return
	}
	callback, err := url.Parse(own.Callback)
	if err != nil || callback.Scheme != "http" || !transport.IsLoopback(callback.Hostname()) || !isPort(callback.Port()) {
		pass("its redirect URI is not used, since it is not http on this machine: " + secret.Shown.MaskText(own.Callback))
		return
	}
	port, _ := strconv.Atoi(callback.Port()) // without one it is 0, which takes any
	o.CallbackPort = cmp.Or(o.CallbackPort, port)
	o.defaults.CallbackHost = callback.Hostname()
	o.defaults.CallbackPath = cmp.Or(callback.EscapedPath(), "/")
}
