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
	address *audit.Address
	url     *url.URL
	header  http.Header
	dialed  []netip.Addr
}

// loopbackFor returns the addresses that reach host, if it can only mean this
// machine. No name is looked up: one that resolves to loopback now may resolve
// elsewhere a moment later. To connect to 0.0.0.0 is to connect to loopback.
func loopbackFor(host string) []netip.Addr {
	ipv4, ipv6 := netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()
	if name := strings.ToLower(strings.TrimSuffix(host, ".")); name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return []netip.Addr{ipv4, ipv6}
	}
	address, _ := netip.ParseAddr(host)
	switch address = address.Unmap(); {
	case address.IsLoopback():
		return []netip.Addr{address}
	case address == netip.IPv4Unspecified():
		return []netip.Addr{ipv4}
	case address == netip.IPv6Unspecified():
		return []netip.Addr{ipv6}
	}
	return nil
}

// locate fills in address from a URL as it is written, and gives it to s.
func (g *Gatherer) locate(s *audit.Server, address *audit.Address, written string, headers []config.Setting) {
	s.Address = address
	text, isSecret, err := g.expand(s.Entry, written)
	// The start of a URL tells much, even where a token further on is not set.
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	authority = authority[strings.LastIndexByte(authority, '@')+1:]
	start, parseErr := url.Parse(scheme + "://" + authority)
	whole, wholeErr := url.Parse(strings.TrimSpace(text))
	unset := "its URL holds a variable that mcpcall cannot fill in"
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		unset = "for its URL, " + strings.TrimPrefix(fault.Cause, "server "+s.Name+": ")
	}
	switch {
	case launcher.IsHidden(scheme + authority):
		address.Unknown = unset
		return
	case parseErr != nil || wholeErr != nil && err == nil || start.Hostname() == "" || start.Scheme != "http" && start.Scheme != "https":
		address.Unknown = "its URL is no valid http or https one"
		return
	}
	port, portErr := strconv.ParseUint(cmp.Or(start.Port(), map[string]string{"http": "80", "https": "443"}[start.Scheme]), 10, 16)
	if portErr != nil {
		address.Unknown = "its URL has no valid port"
		return
	}
	address.Scheme, address.Port, address.Shown = start.Scheme, uint16(port), start.Host
	if isSecret && !strings.Contains(written, start.Host) {
		address.Shown = "the host in its variable"
	}
	if path, _, _ := strings.Cut(text, "?"); address.IsGuess && strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse") {
		address.Transport = config.SSE
	}
	dialed := loopbackFor(start.Hostname())
	switch address.IsLocal = len(dialed) > 0; {
	case !address.IsLocal:
	case err != nil:
		address.Probe.Unknown = unset
	case s.Disabled:
		address.Probe.Unknown = "its file calls it switched off, so it is not contacted"
	default:
		g.local = append(g.local, endpoint{address, whole, g.headersOf(s.Entry, headers), dialed})
	}
	if address.IsLocal {
		g.ports = append(g.ports, address)
	}
}

// headersOf leaves out what cannot be sent. If the server needs that, it
// refuses the control request, and the probe says so.
func (g *Gatherer) headersOf(entry config.Entry, settings []config.Setting) http.Header {
	header := http.Header{}
	for _, setting := range settings {
		value, _, err := g.expand(entry, setting.Value)
		if value = strings.TrimSpace(value); err == nil && value != "" && transport.IsHeaderName(setting.Name) && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == 0x7f }) {
			header.Add(setting.Name, value)
		}
	}
	maps.Copy(header, g.headers)
	header.Del("Origin")
	header.Del(sessionHeader) // or the probe would end a session that is not its own
	return header
}

func (g *Gatherer) locateBridge(s *audit.Server, run *audit.Run) {
	bridge := run.Bridge
	address := &audit.Address{Line: s.LineOf(bridge.URL.Index), Bridged: true, Transport: config.HTTP, IsGuess: true}
	if bridge.Transport == "http-only" {
		address.IsGuess = false
	} else if strings.HasPrefix(bridge.Transport, "sse-") {
		address.Transport, address.IsGuess = config.SSE, false
	}
	var headers []config.Setting
	for _, line := range bridge.Headers {
		for _, setting := range s.Env { // mcp-remote expands these from its own environment
			line = strings.ReplaceAll(line, "${"+setting.Name+"}", setting.Value)
		}
		name, value, _ := strings.Cut(line, ":")
		headers = append(headers, config.Setting{Name: strings.TrimSpace(name), Value: value})
	}
	local, ports := len(g.local), len(g.ports)
	if g.locate(s, address, bridge.URL.Text, headers); run.Elsewhere != "" && address.IsLocal {
		reason := "its localhost is on the other side of " + run.Elsewhere
		g.local, g.ports, address.ListenersUnknown, address.Probe.Unknown = g.local[:local], g.ports[:ports], reason, reason
	}
}
