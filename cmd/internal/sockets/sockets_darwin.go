package sockets

import (
	"net/netip"

	"golang.org/x/sys/unix"
)

// Listeners returns every address and port that a TCP socket listens on.
func Listeners() ([]netip.AddrPort, error) {
	table, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	if err != nil {
		return nil, err
	}
	return parseDarwin(table)
}
