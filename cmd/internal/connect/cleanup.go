package connect

import (
	"context"
	"slices"
	"sync"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/session/transport"
)

// Cleanup holds what one run of mcpcall must end before it exits, even if its
// command is stuck. The zero value is ready for concurrent use.
type Cleanup struct {
	// AfterDial, if set, is called before anything is sent on a new connection.
	AfterDial func()

	mu           sync.Mutex // guards the fields below
	conns        []transport.Conn
	tokenWaits   []func()
	log          *calllog.Log
	stopOrphans  func() // set once a server has been started
	keepsOrphans bool
}

// track wraps a dialer so that CloseConnections knows its connections.
func (c *Cleanup) track(dial transport.Dialer) transport.Dialer {
	return func(ctx context.Context, events transport.Events) (transport.Conn, error) {
		conn, err := dial(ctx, events)
		if c.AfterDial != nil {
			c.AfterDial()
		}
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.conns = append(c.conns, conn)
		}
		return conn, err
	}
}

// trackTokenWait makes CloseConnections wait for a connection's new token.
func (c *Cleanup) trackTokenWait(wait func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokenWaits = append(c.tokenWaits, wait)
}

// AdoptOrphans lets Finish end the descendants that leave a server's process
// group. It must be called before a server is started.
func (c *Cleanup) AdoptOrphans() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopOrphans == nil {
		c.stopOrphans = transport.AdoptOrphans()
	}
}

// keepOrphans is for after a browser was started, which must stay open and cannot
// be told from a server's orphan.
func (c *Cleanup) keepOrphans() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keepsOrphans = true
}

// openLog returns the call log, which all servers of a run share.
func (c *Cleanup) openLog(path string, warn func(string)) *calllog.Log {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.log == nil {
		c.log = calllog.Open(path, warn)
	}
	return c.log
}

// CloseConnections stops the servers of a command that is stuck, and waits for
// any token that is on its way to the store.
func (c *Cleanup) CloseConnections() {
	c.mu.Lock()
	conns := slices.Clone(c.conns)
	tokenWaits := slices.Clone(c.tokenWaits)
	c.mu.Unlock()
	var closing sync.WaitGroup
	for _, conn := range conns {
		closing.Go(conn.Close)
	}
	for _, wait := range tokenWaits {
		closing.Go(wait)
	}
	closing.Wait()
}

// Finish closes the call log, and ends the orphans.
func (c *Cleanup) Finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.log != nil {
		c.log.Close()
	}
	if c.stopOrphans != nil && !c.keepsOrphans {
		c.stopOrphans()
	}
}
