package probe

import (
	"context"
	"time"

	"mcpcall/cmd/internal/failure"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// pingWait bounds the ping after lingering. A connection that is gone fails at once.
const pingWait = time.Second

// linger stays connected, and warns if the server has not.
func (p *Probe) linger(ctx context.Context) {
	select {
	case <-ctx.Done():
		return
	case <-time.After(p.options.Linger):
	}
	server := p.Client.Server()
	if server.Revision == session.CurrentRevision || server.Transport == transport.HTTP {
		return // a subscription or a GET stream has reported its own end
	}
	ctx, cancel := context.WithTimeout(ctx, pingWait)
	defer cancel()
	if _, err := p.Client.Do(ctx, "ping", ""); err != nil && failure.Explain(err).Exit == failure.ExitBroken {
		p.warn("the connection did not last, so changes may have gone unreported: " + err.Error())
	}
}
