// Package spec checks what a server sends against the specification of its protocol version.
package spec

import (
	"slices"
	"strings"
	"sync"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/jsonrpc"
)

// Checker follows one connection. Its zero value is ready, and several goroutines may use it.
type Checker struct {
	mu       sync.Mutex
	noise    int
	findings []diagnosis.Finding
}

// Trace takes every message of the connection, in order.
func (c *Checker) Trace(outgoing bool, text string) {
	_, err := jsonrpc.Parse(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && !outgoing {
		c.noise += 1 + strings.Count(text, "\n")
	}
}

// Findings returns what is wrong so far. They name no server, and their text is not masked.
func (c *Checker) Findings() []diagnosis.Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.findings)
}

// Noise returns how many lines were no message. It is for stdio: over HTTP, an error page counts too.
func (c *Checker) Noise() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.noise
}
