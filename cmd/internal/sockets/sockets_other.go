//go:build !linux && !darwin && !windows

package sockets

import (
	"errors"
	"net/netip"
)

// Listeners fails, since this system's table is not known.
func Listeners() ([]netip.AddrPort, error) { return nil, errors.ErrUnsupported }
