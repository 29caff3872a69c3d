package sockets

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"net/netip"
	"os"
)

// Listeners returns every address and port that a TCP socket listens on.
func Listeners() ([]netip.AddrPort, error) {
	var listeners []netip.AddrPort
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) && path == "/proc/net/tcp6" {
			break // a kernel without IPv6
		}
		if err != nil {
			return nil, err
		}
		found, err := parseLinux(string(table), binary.NativeEndian)
		if err != nil {
			return nil, err
		}
		listeners = append(listeners, found...)
	}
	return listeners, nil
}
