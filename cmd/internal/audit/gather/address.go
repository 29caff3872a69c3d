package gather

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// endpoint is a local URL that is yet to be probed.
type endpoint struct {
	address  *audit.Address
	url      *url.URL
	header   http.Header
	loopback []netip.Addr // the only addresses that may be dialed
}

// loopbackFor returns the addresses that reach host, if it can only mean this
// machine. No name is looked up: one that resolves to loopback now may resolve
// elsewhere a moment later. To connect to 0.0.0.0 is to connect to loopback.
func loopbackFor(host string) []netip.Addr {
	ipv4, ipv6 := netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return []netip.Addr{ipv4, ipv6}
	}
	address, _ := netip.ParseAddr(host)
	address = address.Unmap()
	switch {
	case address.IsLoopback():
		return []netip.Addr{address}
	case address == netip.IPv4Unspecified():
		return []netip.Addr{ipv4}
	case address == netip.IPv6Unspecified():
		return []netip.Addr{ipv6}
	}
	return nil
}

// locate fills in s.Address from a URL as it is written. A local one is queued for Probe.
func (g *Gatherer) locate(s *audit.Server, written string, headers []config.Setting) {
	address := s.Address
	text, isSecret, expandErr := g.expand(s.Entry, written)
	// The start of a URL tells much, even where a token further on is not set.
	scheme, host := schemeAndHost(strings.TrimSpace(text))
	if launcher.IsHidden(scheme + host) {
		address.Unknown = explainUnexpanded(s, expandErr)
		return
	}
	origin, isValid := parseHTTPURL(scheme + "://" + host)
	whole, wholeErr := url.Parse(strings.TrimSpace(text))
	if !isValid || expandErr == nil && wholeErr != nil {
		address.Unknown = "its URL is no valid http or https one"
		return
	}
	port, err := portOf(origin)
	if err != nil {
		address.Unknown = "its URL has no valid port"
		return
	}
	address.Scheme = origin.Scheme
	address.Port = port
	address.Shown = origin.Host
	if isSecret && !strings.Contains(written, origin.Host) {
		address.Shown = "the host in its variable"
	}
	if address.IsGuess && config.LooksLikeSSE(text) {
		address.Transport = config.SSE
	}

	loopback := loopbackFor(origin.Hostname())
	if len(loopback) == 0 {
		return
	}
	address.IsLocal = true
	g.ports = append(g.ports, address)
	switch {
	case expandErr != nil:
		address.Probe.Unknown = explainUnexpanded(s, expandErr)
	case s.Disabled:
		address.Probe.Unknown = "its file calls it switched off, so it is not contacted"
	default:
		g.local = append(g.local, endpoint{
			address:  address,
			url:      whole,
			header:   g.headersOf(s.Entry, headers),
			loopback: loopback,
		})
	}
}

// schemeAndHost reads the start of a URL that may not parse as a whole. host has its port.
func schemeAndHost(text string) (scheme, host string) {
	scheme, rest, _ := strings.Cut(text, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	return scheme, authority[strings.LastIndexByte(authority, '@')+1:]
}

func parseHTTPURL(text string) (parsed *url.URL, isValid bool) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" {
		return nil, false
	}
	return parsed, parsed.Scheme == "http" || parsed.Scheme == "https"
}

func portOf(origin *url.URL) (uint16, error) {
	defaultPort := "80"
	if origin.Scheme == "https" {
		defaultPort = "443"
	}
	port, err := strconv.ParseUint(cmp.Or(origin.Port(), defaultPort), 10, 16)
	return uint16(port), err
}

// explainUnexpanded says why a URL still holds a variable. err is from expanding it, or nil.
func explainUnexpanded(s *audit.Server, err error) string {
	if fileErr, ok := errors.AsType[*textfile.Error](err); ok {
		return "for its URL, " + strings.TrimPrefix(fileErr.Cause, "server "+s.Name+": ")
	}
	return "its URL holds a variable that mcpcall cannot fill in"
}

// headersOf leaves out what cannot be sent. If the server needs that, it
// refuses the request without an Origin too, and the probe says so.
func (g *Gatherer) headersOf(entry config.Entry, settings []config.Setting) http.Header {
	header := http.Header{}
	for _, setting := range settings {
		value, _, err := g.expand(entry, setting.Value)
		value = strings.TrimSpace(value)
		isValid := transport.IsHeaderName(setting.Name) && !strings.ContainsFunc(value, isControl)
		if err == nil && value != "" && isValid {
			header.Add(setting.Name, value)
		}
	}
	maps.Copy(header, g.headers)
	header.Del("Origin")
	header.Del(sessionHeader) // or the probe would end a session that is not its own
	return header
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

// locateBridge gives s the address that mcp-remote connects to.
func (g *Gatherer) locateBridge(s *audit.Server, run *audit.Run) {
	bridge := run.Bridge
	address := &audit.Address{
		Line:      s.LineOf(bridge.URL.Index),
		Bridged:   true,
		Transport: config.HTTP,
		IsGuess:   true,
	}
	if bridge.Transport == "http-only" {
		address.IsGuess = false
	} else if strings.HasPrefix(bridge.Transport, "sse-") {
		address.Transport = config.SSE
		address.IsGuess = false
	}
	var headers []config.Setting
	for _, line := range bridge.Headers {
		for _, setting := range s.Env { // mcp-remote expands these from its own environment
			line = strings.ReplaceAll(line, "${"+setting.Name+"}", setting.Value)
		}
		name, value, _ := strings.Cut(line, ":")
		headers = append(headers, config.Setting{Name: strings.TrimSpace(name), Value: value})
	}
	localBefore, portsBefore := len(g.local), len(g.ports)
	s.Address = address
	g.locate(s, bridge.URL.Text, headers)
	if run.Elsewhere != "" && address.IsLocal {
		// It is not this machine's localhost, so take it out of the queues again.
		g.local = g.local[:localBefore]
		g.ports = g.ports[:portsBefore]
		reason := "its localhost is on the other side of " + run.Elsewhere
		address.ListenersUnknown = reason
		address.Probe.Unknown = reason
	}
}
