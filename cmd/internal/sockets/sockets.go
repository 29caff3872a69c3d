// Package sockets reads which addresses TCP servers listen on, from the
// system's own table. It connects to nothing and starts nothing.
package sockets

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net/netip"
	"strconv"
	"strings"
)

// The parsers of every system are built on all of them, so that any can test them.

var errFormat = errors.New("it is in a form that mcpcall does not know")

func listener(address []byte, port uint16) netip.AddrPort {
	parsed, _ := netip.AddrFromSlice(address) // its callers give 4 or 16 bytes
	return netip.AddrPortFrom(parsed.Unmap(), port)
}

// parseLinux reads /proc/net/tcp or tcp6, which print an address as 32-bit
// numbers in the machine's byte order.
func parseLinux(table string, order binary.ByteOrder) ([]netip.AddrPort, error) {
	const listening = "0A"
	heading, rows, _ := strings.Cut(table, "\n")
	if !strings.Contains(heading, "local_address") {
		return nil, errFormat
	}
	var listeners []netip.AddrPort
	for row := range strings.Lines(rows) {
		fields := strings.Fields(row)
		if len(fields) < 4 {
			return nil, errFormat
		}
		if fields[3] != listening {
			continue
		}
		addressText, portText, _ := strings.Cut(fields[1], ":")
		address, addressErr := hex.DecodeString(addressText)
		port, portErr := strconv.ParseUint(portText, 16, 16)
		isIP := len(address) == 4 || len(address) == 16
		if addressErr != nil || portErr != nil || !isIP {
			return nil, errFormat
		}
		for at := 0; at < len(address); at += 4 {
			order.PutUint32(address[at:], binary.BigEndian.Uint32(address[at:]))
		}
		listeners = append(listeners, listener(address, uint16(port)))
	}
	return listeners, nil
}

// parseDarwin reads the sysctl net.inet.tcp.pcblist_n. Between a header and a
// trailer it holds records that start with their length and kind. A socket's
// xinpcb_n has its address, and the xtcpcb_n after it has its state.
func parseDarwin(table []byte) ([]netip.AddrPort, error) {
	const (
		headerSize = 24
		alignment  = 8

		kindAddress = 0x10 // an xinpcb_n
		portAt      = 18
		familyAt    = 44
		localAt     = 64
		ipv6        = 0x2 // a bit of the family

		kindState = 0x20 // an xtcpcb_n
		stateAt   = 36
		listening = 1
	)
	order := binary.LittleEndian
	if len(table) < headerSize || order.Uint32(table) != headerSize {
		return nil, errFormat
	}
	var listeners []netip.AddrPort
	var last netip.AddrPort
	for rest := table[headerSize:]; len(rest) > headerSize; {
		length := int(order.Uint32(rest))
		kind := order.Uint32(rest[4:])
		minLength := alignment
		switch kind {
		case kindAddress:
			minLength = localAt + 16
		case kindState:
			minLength = stateAt + 4
		}
		if length < minLength || length > len(rest) {
			return nil, errFormat
		}
		switch {
		case kind == kindAddress:
			address := rest[localAt : localAt+16]
			if rest[familyAt]&ipv6 == 0 {
				address = address[12:]
			}
			last = listener(address, binary.BigEndian.Uint16(rest[portAt:]))
		case kind == kindState && order.Uint32(rest[stateAt:]) == listening && last.IsValid():
			listeners = append(listeners, last)
		}
		padded := (length + alignment - 1) / alignment * alignment
		rest = rest[min(len(rest), padded):]
	}
	return listeners, nil
}

// windowsRow is where a row of GetExtendedTcpTable has its fields.
type windowsRow struct{ size, addressAt, addressSize, portAt, stateAt int }

var (
	// MIB_TCPROW_OWNER_PID
	windowsIPv4 = windowsRow{size: 24, addressAt: 4, addressSize: 4, portAt: 8, stateAt: 0}
	// MIB_TCP6ROW_OWNER_PID
	windowsIPv6 = windowsRow{size: 56, addressAt: 0, addressSize: 16, portAt: 20, stateAt: 48}
)

// parseWindows reads a count, and then that many rows.
func parseWindows(table []byte, layout windowsRow) ([]netip.AddrPort, error) {
	const countSize = 4
	const listening = 2
	order := binary.LittleEndian
	if len(table) < countSize {
		return nil, errFormat
	}
	count := order.Uint32(table)
	maxRows := (len(table) - countSize) / layout.size
	if uint64(count) > uint64(maxRows) {
		return nil, errFormat
	}
	var listeners []netip.AddrPort
	for i := range int(count) {
		row := table[countSize+i*layout.size:]
		if order.Uint32(row[layout.stateAt:]) == listening {
			address := row[layout.addressAt : layout.addressAt+layout.addressSize]
			listeners = append(listeners, listener(address, binary.BigEndian.Uint16(row[layout.portAt:])))
		}
	}
	return listeners, nil
}
